// A job's review decisions, newest first, each of which can be undone.

import { h } from "../lib/dom.js";
import { count, nameOf } from "../lib/format.js";
import { labelsOf, SIDES } from "../lib/jobs.js";
import { jobAddress } from "../lib/route.js";
import { badge, table } from "./parts.js";

const SHOWN = 50;
const WORDS = {
  accept: ["accepted", "good"],
  reject: ["rejected", "bad"],
  dangling: ["dangling", "plain"],
};

export const pastTense = (decision) => WORDS[decision][0];
export const decisionBadge = ({ decision }) => badge(...WORDS[decision]);

export async function decisionList(job, decisions, undo) {
  if (!decisions.length)
    return h("p.muted", "None yet. A decision shows in the answers and exports at once.");
  const newest = decisions.slice(-SHOWN).reverse();
  const labelled = await labelsOf(job, newest);
  const cells = (made) => {
    const { source, target } = made;
    const text = SIDES.filter((side) => made[side])
      .map((side) => nameOf(labelled(side, made[side])))
      .join(" ↔ ");
    return [
      decisionBadge(made),
      h("a", { href: jobAddress(job.id, "pair", { source, target }) }, h("bdi", text)),
      h("button.link", { onclick: () => undo(made), "aria-label": `Take back ${text}` }, "Undo"),
    ];
  };
  return [
    table(["Decision", "Entities", "#"], newest.map(cells)),
    decisions.length > SHOWN &&
      h("p.muted", `The newest ${SHOWN} of ${count(decisions.length)}. The download has them all.`),
  ];
}
