// What a graph's files were read as, so that a misreading shows before a job runs.

import { h } from "../lib/dom.js";
import { capital, count, counted, short } from "../lib/format.js";
import { figure, table } from "./parts.js";
import { notice } from "./states.js";

export function readingReport(report) {
  return [
    h(
      "div.figures.small",
      ["entities", "relations", "triples", "literals"].map((n) =>
        figure(capital(n), count(report[n])),
      ),
    ),
    report.labels.length > 0 && h("p.muted", `Labels: ${report.labels.map((name) => short(name)).join(", ")}`),
    reasons("Not entities", report.not_entities),
    reasons("Left out", report.left_out),
    report.warnings.map((warning) => notice("warn", warning)),
    report.files.map(fileReport),
  ];
}

function reasons(heading, counts) {
  const items = Object.entries(counts).map(([reason, number]) => `${count(number)} ${reason}`);
  return items.length > 0 && h("p.muted", `${heading}: ${items.join("; ")}`);
}

function fileReport(file) {
  const header = file.header !== null && (file.header ? "with a header" : "no header");
  const read = [file.format, file.compression, file.layout, header, counted(file.facts, "fact")];
  const columns = Object.entries(file.columns).map(([column, use]) => `${column} as ${use}`);
  const facts = file.sample.map((fact) =>
    fact.map((term) => h("bdi", { title: term }, short(term))),
  );
  const skipped = file.skipped_lines.map(({ line, cause }) =>
    h("p", line && `Line ${line}: `, cause),
  );
  return h(
    "div.stack.tight",
    h("p", h("strong", file.name), h("span.muted", ` read as ${read.filter(Boolean).join(", ")}`)),
    columns.length > 0 && h("p.muted", `Columns: ${columns.join(", ")}`),
    file.numbered_rows && h("p.muted", "There is no id column, so rows are numbered from 1."),
    file.id_prefix &&
      h("p.muted", `Another table has the same ids, so these are ${file.id_prefix}ID.`),
    file.skipped > 0 &&
      notice("warn", h("p", `${counted(file.skipped, "line")} skipped.`), skipped),
    facts.length > 0 && table(["Subject", "Predicate", "Object"], facts),
  );
}
