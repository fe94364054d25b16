// Jobs side by side: figures, settings, and the entities on which two of them differ.

import {
  card,
  chance,
  choice,
  folded,
  name,
  outcomeMark,
  row,
  table,
  verdictBadges,
} from "../components/parts.js";
import { empty, more, slot } from "../components/states.js";
import { get } from "../lib/api.js";
import { h, setTitle } from "../lib/dom.js";
import { count, metricName, metricText, percent, runTime, settingText } from "../lib/format.js";
import { methodOf, shortId, titleOf } from "../lib/jobs.js";
import { jobAddress, pairAddress, remember } from "../lib/route.js";

const PAGE = 25;
const HEADLINES = ["hits1", "hits10", "mrr", "precision", "recall", "f1"];
const label = (job) => `${methodOf(job)} ${shortId(job)}`;

export default async function compare({ query }) {
  setTitle("Compare");
  const ids = [...new Set(query.jobs?.split(","))];
  if (ids.length < 2)
    return empty(
      "Nothing to compare",
      "Tick two or more jobs in the list.",
      h("a.button", { href: "#/" }, "Jobs"),
    );
  const jobs = await Promise.all(ids.map((id) => get(`jobs/${encodeURIComponent(id)}`)));
  const titles = await Promise.all(jobs.map(titleOf));
  const line = (title, read) => [title, ...jobs.map(read)];
  const namesIn = (member) => [...new Set(jobs.flatMap((job) => Object.keys(job[member] ?? {})))];
  const across = (first, rows) => table([first, ...jobs.map((job) => `#${label(job)}`)], rows);
  const metrics = (wanted) =>
    namesIn("metrics")
      .filter(wanted)
      .map((name) => line(metricName(name), (job) => metricText(name, job.metrics?.[name])));
  const figures = [
    line("Graphs", (job, place) => h("a", { href: jobAddress(job.id) }, titles[place])),
    line("State", (job) => job.state),
    line("Seeds and accepted pairs", (job) => (job.summary ? count(job.summary.seeds) : "–")),
    line("Time", runTime),
    line("Matched", (job) => (job.summary ? count(job.summary.source.matched) : "–")),
    line("Expected precision", (job) => percent(job.summary?.expected_precision)),
    line("Expected recall", (job) => percent(job.summary?.expected_recall)),
    ...metrics((name) => HEADLINES.includes(name)),
  ];
  const others = metrics((name) => !HEADLINES.includes(name));
  const settings = (names) =>
    across(
      "Setting",
      names.map((name) => line(h("code", name), (job) => settingText(job.config[name]))),
    );
  const changed = namesIn("config").filter(
    (name) =>
      new Set(jobs.filter((job) => name in job.config).map((job) => settingText(job.config[name])))
        .size > 1,
  );
  return [
    h("h1", "Compare jobs"),
    h(
      "div.columns.top-aligned",
      card(
        "Figures",
        across("Figure", figures),
        others.length > 0 && folded("More metrics", across("Metric", others)),
      ),
      card(
        "Settings that differ",
        changed.length ? settings(changed) : h("p.muted", "The settings are the same."),
        folded("All settings", settings(namesIn("config"))),
      ),
    ),
    differencesCard(
      jobs.filter((job) => job.state === "succeeded"),
      query,
    ),
  ];
}

function differencesCard([job, ...others], query) {
  const title = "Entities on which they differ";
  if (!others.length) return card(title, h("p.muted", "This needs two jobs that have succeeded."));
  const find = (id) => others.find((other) => other.id === id) ?? others[0];
  const list = slot(() => differences(job, find(query.other)));
  const options = Object.fromEntries(others.map((other) => [other.id, label(other)]));
  const picker = choice(`${label(job)} against`, options, query.other, (id) => {
    remember({ other: id });
    list.load(() => differences(job, find(id)));
  });
  return card(title, others.length > 1 && h("div.toolbar", picker), list);
}

async function differences(job, other) {
  const cell = (answer) => {
    const [first] = answer.candidates;
    const link =
      first &&
      h("a", { href: pairAddress(answer.job, "source", answer.entity, first.entity) }, name(first));
    return h(
      "div.stack.tight",
      link ?? h("span.muted", "No candidate"),
      h(
        "div.row",
        verdictBadges(answer),
        first && chance(first.probability),
        outcomeMark(answer.outcome),
      ),
    );
  };
  async function page(cursor) {
    const found = await get(`jobs/${job.id}/differences`, { other: other.id, cursor, limit: PAGE });
    return {
      ...found,
      nodes: found.items.map((item) =>
        row([name(item.answer), cell(item.answer), cell(item.other)]),
      ),
    };
  }
  const first = await page();
  if (!first.compared && first.next === null)
    return h("p.muted", "These jobs have no source entity in common.");
  const list = table(["Source entity", label(job), label(other)], []);
  const body = list.querySelector("tbody");
  body.append(...first.nodes);
  const sample = first.examined < job.summary.source.entities ? "a sample of " : "";
  return [
    h(
      "p.muted",
      `The verdict or the match differs for ${count(first.differing)} of ${sample}${count(first.compared)} source entities.`,
    ),
    list,
    more(body, first.next, page),
  ];
}
