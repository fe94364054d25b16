// One pair: the evidence, both neighbourhoods in one picture, and the facts side by side.

import { evidenceCard } from "../components/evidence.js";
import { factsSideBySide, neighbourhoods } from "../components/facts.js";
import { badge, figure, name } from "../components/parts.js";
import { pictureCard } from "../components/picture.js";
import { action, empty, slot } from "../components/states.js";
import { get, post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { percent } from "../lib/format.js";
import { jobAddress, refresh } from "../lib/route.js";

const FACTS = 40;

export default async function pair({ job, query: { source, target } }) {
  if (!source && !target) {
    const link = h("a.button", { href: jobAddress(job.id, "entities") }, "Entities");
    return empty("No pair is chosen", "Open an entity, and then one of its candidates.", link);
  }
  const both = await neighbourhoods(job, { source, target }, FACTS);
  if (!source || !target) return [factsSideBySide(job, both), pictureCard(job, both)];

  const [probability, messages] = [h("div"), h("div")];
  const evidence = slot(async () => {
    const explanation = await get(`jobs/${job.id}/explanation`, { source, target });
    fill(probability, figure("Probability", percent(explanation.probability)));
    return evidenceCard(job, explanation);
  });
  const { match, gold, origin } = both.source;
  const decide = (label, decision) =>
    action("button", label, messages, () => post(`jobs/${job.id}/decisions`, { decision, source, target }).then(refresh));
  return [
    h(
      "section.card.pair",
      h(
        "div.stack.tight.grow",
        h("h2", h("span.source", name(both.source)), h("span.muted", " ↔ "), h("span.target", name(both.target))),
        h(
          "div.row",
          match === target ? badge(origin === "predicted" ? "matched" : origin) : badge("not matched"),
          gold !== null && (gold === target ? badge("★ gold link", "warn") : h("span.mark.bad", "✗ not the gold link")),
        ),
      ),
      probability,
      origin === "predicted" && h("div.row", decide("Accept", "accept"), decide("Reject", "reject")),
    ),
    messages,
    h("div.columns.top-aligned", evidence, pictureCard(job, both)),
    factsSideBySide(job, both),
  ];
}
