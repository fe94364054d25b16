// All jobs, newest first.

import { badge, row, table } from "../components/parts.js";
import { empty, more } from "../components/states.js";
import { get } from "../lib/api.js";
import { fill, h, setTitle } from "../lib/dom.js";
import { count, duration, metricText, moment, percent, runTime } from "../lib/format.js";
import { isUnfinished, methodOf, shortId, titleOf } from "../lib/jobs.js";
import { address, jobAddress, remember } from "../lib/route.js";

const [PAGE, POLL_MS] = [25, 1000];
const HEADINGS = ["Job", "State", "#Matched", "#Expected precision", "#Hits@1", "#Time"];

export default async function jobs({ query, signal }) {
  setTitle("Jobs");
  const chosen = new Set(query.chosen?.split(","));
  const compare = h("button", {
    onclick: () => (location.hash = address("compare", { jobs: [...chosen].join() })),
  });

  function showChosen() {
    compare.disabled = chosen.size < 2;
    fill(compare, chosen.size < 2 ? "Tick two jobs to compare" : `Compare ${chosen.size} jobs`);
  }

  async function jobRow(job) {
    const onchange = () => {
      if (!chosen.delete(job.id)) chosen.add(job.id);
      remember({ chosen: [...chosen].join() });
      showChosen();
    };
    const tick = h("input", {
      type: "checkbox",
      checked: chosen.has(job.id),
      onchange,
      "aria-label": `Compare ${shortId(job)}`,
    });
    const about = h("small", [methodOf(job), moment(job.created_at), shortId(job)].join(" · "));
    const title = h(
      "div",
      h("a", { href: jobAddress(job.id) }, await titleOf(job)),
      h("br"),
      about,
    );
    const element = row([h("div.titled", tick, title), ...figures(job)]);
    const follow = async () => {
      if (signal.aborted) return;
      job = await get(`jobs/${job.id}`).catch(() => job);
      figures(job).forEach((cell, place) => fill(element.cells[place + 1], cell));
      if (isUnfinished(job)) setTimeout(follow, POLL_MS);
    };
    if (isUnfinished(job)) setTimeout(follow, POLL_MS);
    return element;
  }

  async function page(cursor) {
    const { items, next } = await get("jobs", { cursor, limit: PAGE });
    return { nodes: await Promise.all(items.map(jobRow)), next };
  }

  const first = await page();
  const start = h("a.button.primary", { href: "#/new" }, "New job");
  if (!first.nodes.length) {
    const advice =
      "Give kgalign two knowledge graphs, and it finds which entities are the same, how sure that is, and why.";
    return empty(
      "No jobs yet",
      advice,
      start,
      h("a.button", { href: address("new", { example: 1 }) }, "Try the example"),
    );
  }
  const list = table(HEADINGS, []);
  const body = list.querySelector("tbody");
  body.append(...first.nodes);
  showChosen();
  return [
    h("div.heading", h("h1", "Jobs"), h("div.row", compare, start)),
    h("div.card.jobs", list, more(body, first.next, page)),
  ];
}

function figures(job) {
  const { fraction, stage, seconds_left: left } = job.progress;
  const progress = [
    h("br"),
    h("progress", { value: fraction, "aria-label": stage }),
    left !== null && h("small", ` ${duration(left)} left`),
  ];
  return [
    [badge(job.state), job.state === "running" && progress],
    job.summary ? count(job.summary.source.matched) : "–",
    percent(job.summary?.expected_precision),
    metricText("hits1", job.metrics?.hits1),
    runTime(job),
  ];
}
