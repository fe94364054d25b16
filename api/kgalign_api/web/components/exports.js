// Downloads of the answers at a threshold.

import { download } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { card } from "./parts.js";
import { action } from "./states.js";

const FORMATS = {
  links: ["Links", "A row per match, for merging"],
  csv: ["CSV", "With labels, for spreadsheets"],
  candidates: ["Candidates", "Tab-separated, for programs"],
  parquet: ["Parquet", "For data frames"],
  sameas: ["owl:sameAs", "For triple stores"],
  sssom: ["SSSOM", "For mapping tools"],
  alignment: ["Alignment XML", "For OAEI tools"],
  neo4j: ["Neo4j", "Both graphs, with their links"],
};

/** `setThreshold(probability)` sets what the downloads keep. */
export function exportsCard(job) {
  const [messages, label] = [h("div"), h("span")];
  const filtered = h("input", { type: "checkbox", checked: true });
  let threshold;
  const buttons = Object.entries(FORMATS).map(([format, [title, use]]) =>
    action("button.export", [h("strong", title), h("small", use)], messages, () =>
      download(job.id, "export", { format, min_probability: filtered.checked ? threshold : null }),
    ),
  );
  const element = card(
    "Export",
    h("label.check", filtered, label),
    h("div.exports", buttons),
    h("p.muted", "Exports include the seeds and your review decisions."),
    messages,
  );
  element.setThreshold = (probability) => {
    threshold = probability;
    fill(label, `Only what is at least ${Math.round(probability * 100)}% likely`);
  };
  return element;
}
