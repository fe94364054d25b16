// One side's graph: uploaded now or earlier, with what was read.

import { get, Problem, remove, upload } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { capital, moment } from "../lib/format.js";
import { graphName } from "../lib/jobs.js";
import { remember } from "../lib/route.js";
import { dropZone } from "./drop-zone.js";
import { choice, folded } from "./parts.js";
import { readingReport } from "./reading-report.js";
import { settingsForm } from "./settings-form.js";
import { action, failure } from "./states.js";

const POLL_MS = 300;
const ADVICE = "Mend the file and drop it again, or change the reading settings below.";

/** `graph` is the id of the chosen graph, and `give(files)` uploads one. */
export function graphPicker(side, graphs, readingSchema, { query, signal }) {
  const [status, messages, earlier] = [
    h("div.stack", { "aria-live": "polite" }),
    h("div"),
    h("div"),
  ];
  const reading = settingsForm(readingSchema.properties);
  const zone = dropZone(
    `${capital(side)} graph`,
    "Drop RDF, CSV, TSV, Parquet or Excel files, or choose them",
    {
      multiple: true,
      onFiles: send,
    },
  );
  const element = h(
    `section.card.${side}`,
    zone,
    earlier,
    status,
    folded(
      "Reading settings",
      reading.grid(),
      action("button", "Read again", messages, readAgain),
      messages,
    ),
  );
  let latest;

  function offerEarlier(chosen) {
    const ready = graphs.filter((graph) => graph.state === "ready");
    const options = ready.map((graph) => [
      graph.id,
      `${graphName(graph)} · ${moment(graph.created_at)}`,
    ]);
    const pick = (id) => {
      zone.show([]);
      follow(() => id && get(`graphs/${id}`));
    };
    const label = `Or an uploaded ${side} graph`;
    fill(
      earlier,
      ready.length > 0 &&
        choice(label, { "": "Choose…", ...Object.fromEntries(options) }, chosen, pick),
    );
  }

  async function readAgain() {
    if (!zone.files.length)
      throw new Error("Drop the files again: an uploaded graph keeps its settings.");
    const misread = element.graph;
    await send(zone.files);
    // The service keeps a graph that a job uses, and refuses this.
    if (misread) await remove(`graphs/${misread}`).catch(() => {});
  }

  function send(files) {
    const bar = h("progress", { "aria-label": "Upload" });
    offerEarlier("");
    return follow(() => {
      if (!files.length) return null;
      fill(status, h("p.muted", "Uploading…"), bar);
      const parts = [
        ...files.map((file) => ["file", file]),
        ["config", JSON.stringify(reading.get())],
      ];
      return upload("graphs", parts, (share) => (bar.value = share));
    });
  }

  async function follow(begin) {
    const turn = (latest = {});
    const stale = () => turn !== latest || signal.aborted;
    element.graph = undefined;
    status.ariaBusy = "true";
    try {
      let graph = await begin();
      if (stale()) return;
      element.graph = graph?.id;
      remember({ [side]: graph?.id });
      while (graph?.state === "reading") {
        fill(status, h("p.muted", "Reading…"), h("progress", { "aria-label": "Reading" }));
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
        graph = await get(`graphs/${graph.id}`);
        if (stale()) return;
      }
      if (graph?.error) {
        element.graph = undefined;
        remember({ [side]: "" });
        if (graph.kept) await remove(`graphs/${graph.id}`);
        throw new Problem(graph.error);
      }
      fill(status, graph && [readingReport(graph.report), graph.kept && removal(graph)]);
    } catch (error) {
      if (stale()) return;
      fill(status, failure(error, h("p", error.status === 404 ? "Choose another graph." : ADVICE)));
    }
    status.ariaBusy = null;
  }

  function removal(graph) {
    const refusal = h("div");
    const button = action("button.quiet", "Delete this upload", refusal, async () => {
      if (!confirm(`Delete ${graphName(graph)} from the service?`)) return;
      await remove(`graphs/${graph.id}`);
      graphs.splice(0, graphs.length, ...graphs.filter(({ id }) => id !== graph.id));
      await zone.give([]);
    });
    return h("div", button, refusal);
  }

  offerEarlier(query[side]);
  if (query[side]) follow(() => get(`graphs/${encodeURIComponent(query[side])}`));
  element.give = zone.give;
  return element;
}
