// One entity's answer: its best candidates, with the gold one marked.

import { answerOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { short } from "../lib/format.js";
import { otherSide, pairAddress } from "../lib/route.js";
import { badge, chance, name, outcomeMark, verdictBadges } from "./parts.js";
import { notice } from "./states.js";

export async function candidatesPanel(job, side, entity, ranking) {
  const answer = await answerOf(job.id, side, entity, ranking);
  const link = (other) =>
    h("a", { href: pairAddress(job.id, side, entity, other.entity) }, name(other));
  const unlisted = answer.gold !== null && !answer.candidates.some((c) => c.entity === answer.gold);
  const items = answer.candidates.map((candidate) => {
    const gold = candidate.entity === answer.gold;
    return h(
      gold ? "li.gold" : "li",
      h("span.rank", candidate.rank),
      h("span.grow", link(candidate), " ", gold && badge("★ gold", "warn")),
      chance(candidate.probability),
    );
  });
  return h(
    `section.card.${side}`,
    { "aria-label": "Candidates" },
    h("div", h("h2", name(answer)), h("p.id", answer.entity)),
    h("div.row", verdictBadges(answer), outcomeMark(answer.outcome)),
    h(
      "ol.candidates",
      items,
      h(
        "li",
        h("span.rank"),
        h("span.grow.muted", "No counterpart"),
        chance(answer.dangling_probability),
      ),
    ),
    unlisted &&
      notice(
        "warn",
        "★ The gold counterpart is not among these: ",
        link(await answerOf(job.id, otherSide(side), answer.gold)),
      ),
    answer.rivals.length > 0 &&
      h("p.muted", `It ties with ${answer.rivals.map(short).join(", ")}.`),
    items.length
      ? h("p.muted", "Open a candidate to see the evidence for and against it.")
      : h(
          "p.muted",
          "No candidate was found. ",
          h("a", { href: pairAddress(job.id, side, entity) }, "See its facts."),
        ),
  );
}
