// Setting up a job: two graphs or a benchmark, optional links, and a method.

import { dropZone } from "../components/drop-zone.js";
import { graphPicker } from "../components/graph-picker.js";
import { listPicker } from "../components/list-picker.js";
import { methodPicker } from "../components/method-picker.js";
import { card } from "../components/parts.js";
import { settingsForm } from "../components/settings-form.js";
import { action, notice } from "../components/states.js";
import { all, get, request, upload } from "../lib/api.js";
import { h, setTitle } from "../lib/dom.js";
import { shortId, SIDES } from "../lib/jobs.js";
import { address, jobAddress, remember } from "../lib/route.js";

const DATASET_SETTINGS = {
  split: {
    type: "string",
    description: "Which task to take, if the zip holds several, such as `zh_en`.",
  },
  dataset_names: {
    type: "boolean",
    default: true,
    description: "False aligns by structure alone.",
  },
};

export default async function newJob({ query, signal }) {
  setTitle("New job");
  const [methods, graphs, earlier] = await Promise.all([
    get("methods"),
    all("graphs"),
    query.based_on && get(`jobs/${encodeURIComponent(query.based_on)}`),
  ]);
  const before = earlier && { source: earlier.source_id, target: earlier.target_id };
  const benchmark = query.input === "benchmark";
  const input = benchmark
    ? benchmarkInput()
    : graphsInput(graphs, methods.reading, earlier, { query: { ...before, ...query }, signal });
  const same = earlier && (query.method ?? earlier.config.method) === earlier.config.method;
  const method = methodPicker(methods, same ? earlier.config : { method: query.method });
  const [messages, sent] = [h("div"), h("progress", { hidden: true, "aria-label": "Upload" })];

  const run = action("button.primary", "Run", messages, async () => {
    const config = JSON.stringify({ ...method.config(), ...input.config() });
    const parts = [...input.parts(), ["config", config], ["based_on", earlier?.id ?? ""]];
    const onProgress = (share) => Object.assign(sent, { value: share, hidden: share === 1 });
    const job = await upload("jobs", parts, onProgress);
    if (!signal.aborted) location.hash = jobAddress(job.id);
  });
  const exampleMessages = h("div");
  const example =
    !benchmark &&
    !earlier &&
    action("button", "Use the example", exampleMessages, input.useExample);
  if (example && query.example) {
    remember({ example: "" });
    example.click();
  }
  const tab = (text, kind, current) =>
    h(
      "a",
      { href: address("new", { input: kind }), "aria-current": current ? "page" : null },
      text,
    );
  return [
    h("div.heading", h("h1", earlier ? "Run again with changes" : "New job"), example),
    exampleMessages,
    earlier
      ? notice(
          "info",
          `This job takes the files and review decisions of job ${shortId(earlier)}. `,
          h("a", { href: address("new", before) }, "Take only its graphs."),
        )
      : h(
          "nav.tabs.few",
          { "aria-label": "Input" },
          tab("Two graphs", "", !benchmark),
          tab("A benchmark zip", "benchmark", benchmark),
        ),
    input.nodes,
    card("Method", method),
    messages,
    h("div.row.submit", run),
    sent,
  ];
}

function graphsInput(graphs, reading, earlier, context) {
  const pickers = Object.fromEntries(
    SIDES.map((side) => [side, graphPicker(side, graphs, reading, context)]),
  );
  const lists = listPicker(reading, earlier?.files ?? []);
  const graphPart = (side) => {
    if (pickers[side].graph) return [`${side}_id`, pickers[side].graph];
    throw new Error(`Give a ${side} graph, and wait until it is uploaded.`);
  };
  const giveExample = async ({ part, name }) => {
    const files = [new File([await (await request("GET", `example/${name}`)).blob()], name)];
    return pickers[part] ? pickers[part].give(files) : lists.give(part, files);
  };
  return {
    nodes: [h("div.columns", Object.values(pickers)), lists],
    parts: () => [...SIDES.map(graphPart), ...lists.parts()],
    config: lists.config,
    useExample: async () => Promise.all((await get("example")).items.map(giveExample)),
  };
}

function benchmarkInput() {
  const zone = dropZone(
    "Benchmark zip",
    "DBP15K, DWY100K, SRPRS, OpenEA, DBP1M or DBP2.0, as published",
  );
  const settings = settingsForm(DATASET_SETTINGS);
  const parts = () => {
    if (!zone.files.length) throw new Error("Drop a benchmark’s zip file.");
    return [["dataset", zone.files[0]]];
  };
  const about = h("p.muted", "Its training links become the seeds, and its test links the gold.");
  return {
    nodes: h("section.card.source", zone, about, settings.grid()),
    parts,
    config: settings.get,
  };
}
