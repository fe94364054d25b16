// Downloads of the answers at a threshold.

import { download } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { card } from "./parts.js";
import { action } from "./states.js";

/** `formats` are the items of `GET /exports`. `setThreshold(probability)` sets what the downloads keep. */
export function exportsCard(job, formats) {
  const [messages, label] = [h("div"), h("span")];
  const filtered = h("input", { type: "checkbox", checked: true });
  let threshold;
  const buttons = formats.map(({ format, title, use }) =>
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
