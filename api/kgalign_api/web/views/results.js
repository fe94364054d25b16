// A succeeded job as a whole: counts, metrics, a threshold, exports and correspondences.

import { correspondences } from "../components/correspondences.js";
import { exportsCard } from "../components/exports.js";
import { card, figure, folded, table } from "../components/parts.js";
import { notice } from "../components/states.js";
import { thresholdCard } from "../components/threshold.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { capital, count, counted, metricName, metricText } from "../lib/format.js";
import { hasGold, labelsOf, SIDES } from "../lib/jobs.js";
import { jobAddress } from "../lib/route.js";

const VERDICTS = ["matched", "uncertain", "dangling"];
const HEADLINES = ["hits1", "hits10", "mrr", "f1"];

export default async function results({ job, query }) {
  const { summary } = job;
  const [histogram, formats, metrics, labelled] = await Promise.all([
    get(`jobs/${job.id}/histogram`),
    get("exports"),
    hasGold(job) && metricsCard(job),
    labelsOf(job, summary.doubtful_seeds),
  ]);
  const exports = exportsCard(job, formats.items);
  const evidence = summary.signals.length ? ` Evidence: ${summary.signals.join(", ")}.` : "";
  return [
    [summary.diagnosis, ...job.warnings].map((text) => text && notice("warn", text)),
    h(
      "div.columns",
      card(
        "Verdicts",
        SIDES.map((side) => verdicts(job, side)),
        h("p.muted", `From ${counted(summary.seeds, "seed")}.${evidence} ${summary.reason ?? ""}`),
      ),
      metrics,
    ),
    h(
      "div.columns.wide-first",
      thresholdCard(histogram, query.threshold, exports.setThreshold),
      exports,
    ),
    h("div.columns.top-aligned", correspondences(job, labelled)),
  ];
}

function verdicts(job, side) {
  const counts = job.summary[side];
  const share = (verdict) => {
    const part = h(`i.${verdict}`);
    part.style.flexGrow = counts[verdict];
    return counts[verdict] > 0 && part;
  };
  const link = (verdict) =>
    h(
      "a",
      { href: jobAddress(job.id, "entities", { side, verdict }) },
      h(`i.${verdict}`),
      `${count(counts[verdict])} ${verdict}`,
    );
  return h(
    "div.verdicts",
    h(
      "p",
      h("strong", capital(side)),
      h("span.muted", ` ${counted(counts.entities, "entity", "entities")}`),
    ),
    h("div.shares", VERDICTS.map(share)),
    h("div.row", VERDICTS.map(link)),
  );
}

async function metricsCard(job) {
  const ranked = await Promise.all(
    job.rankings.map((ranking) => (ranking === "final" ? job : get(`jobs/${job.id}`, { ranking }))),
  );
  const names = Object.keys(job.metrics);
  const headlines = [...new Set([...HEADLINES, "precision", "recall", ...names])].filter(
    (name) => name in job.metrics,
  );
  const rows = names.map((name) => [
    metricName(name),
    ...ranked.map(({ metrics }) => metricText(name, metrics?.[name])),
  ]);
  return card(
    "Against gold",
    h(
      "div.figures.thirds",
      headlines
        .slice(0, 6)
        .map((name) => figure(metricName(name), metricText(name, job.metrics[name]))),
    ),
    folded(
      job.rankings.length > 1 ? "All metrics, by ranking" : "All metrics",
      table(["Metric", ...job.rankings.map((ranking) => `#${capital(ranking)}`)], rows),
    ),
  );
}
