// A job's run: progress and curves as they come, then its settings and files.

import { card, folded, table } from "../components/parts.js";
import { readingReport } from "../components/reading-report.js";
import { action, notice, slot } from "../components/states.js";
import { download, get, signed } from "../lib/api.js";
import { chart } from "../lib/chart.js";
import { fill, h } from "../lib/dom.js";
import { capital, duration, settingText, size } from "../lib/format.js";
import { isUnfinished, SIDES } from "../lib/jobs.js";
import { refresh } from "../lib/route.js";

const CURVES = {
  loss: ["Loss", "target"],
  validation_hits1: ["Hits@1 on held-out seeds", "source"],
};
const RETRY_MS = 2000;

export default async function run({ job, signal }) {
  const [status, curves, messages] = [h("div.stack.tight"), h("div.columns"), h("div")];
  const plots = new Map();

  function showProgress({ state, stage, fraction, seconds_left: left, figures }) {
    const step = ["epoch", "round"]
      .filter((name) => name in figures)
      .map((name) => `, ${name} ${figures[name]}`);
    const what = state === "queued" ? "Waiting for a worker" : capital(stage) + step.join("");
    const rest = `${Math.floor(fraction * 100)}%${left === null ? "" : ` · about ${duration(Math.ceil(left))} left`}`;
    fill(
      status,
      h("div.heading", h("strong", what), h("span.muted", rest)),
      h("progress", { value: fraction, "aria-label": "Progress" }),
    );
  }

  function plot(name, epoch, value) {
    if (!plots.has(name)) {
      plots.set(name, curve(...CURVES[name]));
      curves.append(card(CURVES[name][0], plots.get(name).element));
    }
    plots.get(name).add(epoch, value);
  }

  const url = await signed(job.id, "events");
  if (signal.aborted) return [];
  curves.ariaBusy = isUnfinished(job) ? null : "true";
  const events = new EventSource(url);
  signal.addEventListener("abort", () => events.close());
  events.onmessage = ({ data }) => {
    const event = JSON.parse(data);
    for (const name in CURVES)
      if (name in event.figures) plot(name, event.figures.epoch, event.figures[name]);
    if (event.state === "running" && event.attempt > job.attempt) return refresh();
    if (isUnfinished(event)) return showProgress(event);
    events.close();
    curves.ariaBusy = null;
    if (isUnfinished(job)) refresh();
  };
  // The browser resumes a broken stream by itself, but not a refused one.
  events.onerror = () => {
    curves.ariaBusy = null;
    if (events.readyState === EventSource.CLOSED && isUnfinished(job))
      setTimeout(() => signal.aborted || refresh(), RETRY_MS);
  };
  showProgress({ state: job.state, ...job.progress });

  const artifact = ({ name, size: bytes }) => [
    action("button.link", name, messages, () =>
      download(job.id, `artifacts/${name.split("/").map(encodeURIComponent).join("/")}`),
    ),
    size(bytes),
  ];
  const settings = Object.entries(job.config).map(([name, value]) => [
    h("code", name),
    settingText(value),
  ]);
  return [
    isUnfinished(job) &&
      h(
        "section.card",
        status,
        h("p.muted", "You can leave this page. The job goes on, and its results appear here."),
      ),
    isUnfinished(job) && job.warnings.map((warning) => notice("warn", warning)),
    job.error &&
      notice(
        "bad",
        h("p", job.error.detail),
        h("p", "Mend the cause, then choose “Run again with changes”."),
      ),
    job.state === "cancelled" &&
      notice("plain", "This job was cancelled. “Run again with changes” starts it afresh."),
    curves,
    card(
      "Settings and files",
      job.files.length > 0 &&
        table(
          ["Part", "File", "#Size"],
          job.files.map((file) => [file.part, file.name, size(file.size)]),
        ),
      folded("Settings", table(["Setting", "Value"], settings)),
      job.artifacts.length > 0 &&
        folded("Artifacts", table(["File", "#Size"], job.artifacts.map(artifact))),
      messages,
    ),
    !isUnfinished(job) && slot(() => graphs(job)),
  ];
}

async function graphs(job) {
  const read = async (side) => {
    const { report } = await get(`graphs/${job[`${side}_id`]}`);
    return (
      report && h(`section.card.${side}`, h("h2", `${capital(side)} graph`), readingReport(report))
    );
  };
  return h("div.columns", await Promise.all(SIDES.map(read)));
}

function curve(title, colour) {
  // A job that is tried again repeats epochs, and the later figure is the one that counts.
  const values = new Map();
  const element = chart(`${title}, by epoch`, (colours) => ({
    data: [
      {
        x: [...values.keys()],
        y: [...values.values()],
        mode: "lines+markers",
        marker: { size: 5 },
        line: { color: colours[colour] },
        hoverinfo: "x+y",
      },
    ],
    layout: {
      xaxis: { title: { text: "Epoch" }, showgrid: false, dtick: values.size < 8 ? 1 : undefined },
      yaxis: { ticklabelstandoff: 6 },
    },
  }));
  let frame;
  const add = (epoch, value) => {
    values.set(epoch, value);
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(element.redraw);
  };
  return { element, add };
}
