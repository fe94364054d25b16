// One pair: the evidence, both neighbourhoods in one picture, and the facts side by side.

import { decisionBadge } from "../components/decisions.js";
import { evidenceCard } from "../components/evidence.js";
import { factsSideBySide, neighbourhoods } from "../components/facts.js";
import { badge, figure, name } from "../components/parts.js";
import { pictureCard } from "../components/picture.js";
import { action, empty, slot } from "../components/states.js";
import { all, get, post, remove } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { percent } from "../lib/format.js";
import { jobAddress, refresh } from "../lib/route.js";

const FACTS = 40;

export default async function pair({ job, query: { source, target } }) {
  if (!source && !target) {
    const link = h("a.button", { href: jobAddress(job.id, "entities") }, "Entities");
    return empty("No pair is chosen", "Open an entity, and then one of its candidates.", link);
  }
  const path = `jobs/${job.id}`;
  const [both, decisions] = await Promise.all([
    neighbourhoods(job, { source, target }, FACTS),
    all(`${path}/decisions`),
  ]);
  const picture = slot(() => pictureCard(job, both));
  if (!source || !target) return [factsSideBySide(job, both), picture];

  const [probability, messages] = [h("div"), h("div")];
  const evidence = slot(async () => {
    const explanation = await get(`${path}/explanation`, { source, target });
    fill(probability, figure("The job’s probability", percent(explanation.probability)));
    return evidenceCard(job, explanation);
  });
  const { match, gold, origin } = both.source;
  const decide = (label, decision) =>
    action("button", label, messages, () =>
      post(`${path}/decisions`, { decision, source, target }).then(refresh),
    );
  const made = decisions.find(
    (decision) => decision.source === source && decision.target === target,
  );
  const undo =
    made &&
    action("button", "Undo", messages, () =>
      remove(`${path}/decisions/${made.number}`).then(refresh),
    );
  const verdict =
    match === target ? badge(origin === "seed" ? "seed" : "matched") : badge("not matched");
  return [
    h(
      "section.card.pair",
      h(
        "div.stack.tight.grow",
        h(
          "h2",
          h("span.source", name(both.source)),
          h("span.muted", " ↔ "),
          h("span.target", name(both.target)),
        ),
        h(
          "div.row",
          made ? decisionBadge(made) : verdict,
          gold !== null &&
            (gold === target
              ? badge("★ gold link", "warn")
              : h("span.mark.bad", "✗ not the gold link")),
        ),
      ),
      probability,
      undo ??
        (origin === "predicted" &&
          h("div.row", decide("Accept", "accept"), decide("Reject", "reject"))),
    ),
    messages,
    h("div.columns.top-aligned", evidence, picture),
    factsSideBySide(job, both),
  ];
}
