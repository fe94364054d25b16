// A job's review decisions, newest first, each of which can be undone.

import { h } from "../lib/dom.js";
import { count, short } from "../lib/format.js";
import { jobAddress } from "../lib/route.js";
import { badge, table } from "./parts.js";

const SHOWN = 50;
const WORDS = { accept: ["accepted", "good"], reject: ["rejected", "bad"], dangling: ["dangling", "plain"] };

export const pastTense = (decision) => WORDS[decision][0];

export function decisionList(job, decisions, undo) {
  if (!decisions.length) return h("p.muted", "None yet. A decision shows in the answers and exports at once.");
  const cells = (made) => {
    const { source, target } = made;
    const text = [source, target].filter(Boolean).map(short).join(" ↔ ");
    return [
      badge(...WORDS[made.decision]),
      h("a", { href: jobAddress(job.id, "pair", { source, target }) }, h("bdi", text)),
      h("button.link", { onclick: () => undo(made), "aria-label": `Take back ${text}` }, "Undo"),
    ];
  };
  return [
    table(["Decision", "Entities", "#"], decisions.slice(-SHOWN).reverse().map(cells)),
    decisions.length > SHOWN && h("p.muted", `The newest ${SHOWN} of ${count(decisions.length)}. The download has them all.`),
  ];
}
