// A job's heading, actions and tabs, around one of its views.

import { get, post, remove } from "../lib/api.js";
import { h, setTitle } from "../lib/dom.js";
import { capital, moment, runTime } from "../lib/format.js";
import { hasProjection, isUnfinished, methodOf, shortId, titleOf } from "../lib/jobs.js";
import { address, jobAddress, refresh } from "../lib/route.js";
import { badge } from "./parts.js";
import { action, slot } from "./states.js";

const TABS = ["results", "entities", "review", "embeddings", "run"];

export async function jobFrame(id, asked, context) {
  const job = await get(`jobs/${encodeURIComponent(id)}`);
  const view = job.state === "succeeded" ? asked || "results" : "run";
  if (![...TABS, "pair"].includes(view)) throw new Error("A job has no such page.");
  const [title, module] = await Promise.all([titleOf(job), import(`../views/${view}.js`)]);
  if (context.signal.aborted) return [];
  setTitle(`${capital(view)} · ${title}`);
  const messages = h("div");
  const facts = [
    methodOf(job),
    moment(job.created_at),
    job.finished_at && runTime(job),
    shortId(job),
  ];
  return [
    h(
      "div.heading",
      h(
        "div",
        h("h1", title),
        h("p.muted", badge(job.state), " ", facts.filter(Boolean).join(" · ")),
      ),
      h("div.row", actions(job, messages)),
    ),
    messages,
    job.state === "succeeded" && tabs(job, view === "pair" ? "entities" : view),
    slot(() => module.default({ ...context, job })),
  ];
}

function tabs(job, view) {
  const link = (tab) =>
    h(
      "a",
      { href: jobAddress(job.id, tab), "aria-current": tab === view ? "page" : null },
      capital(tab),
    );
  const shown = TABS.filter((tab) => tab !== "embeddings" || hasProjection(job));
  return h("nav.tabs", { "aria-label": "Job" }, shown.map(link));
}

function actions(job, messages) {
  return [
    isUnfinished(job) &&
      action("button", "Cancel", messages, () => post(`jobs/${job.id}/cancel`).then(refresh)),
    h("a.button", { href: address("new", { based_on: job.id }) }, "Run again with changes"),
    action("button.quiet", "Delete", messages, async () => {
      if (!confirm("Delete this job, with its results and review decisions?")) return;
      await remove(`jobs/${job.id}`);
      location.hash = "#/";
    }),
  ];
}
