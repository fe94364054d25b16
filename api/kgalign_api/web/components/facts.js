// Two entities' facts side by side.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { clipped, count, relationName, short } from "../lib/format.js";
import { SIDES } from "../lib/jobs.js";
import { otherSide, pairAddress } from "../lib/route.js";
import { name } from "./parts.js";

/** `{source, target}` neighbourhoods for `{source, target}` ids. Either may be missing. */
export async function neighbourhoods(job, pair, limit) {
  const of = (side) =>
    pair[side] &&
    get(`jobs/${job.id}/neighbourhood`, {
      side,
      entity: pair[side],
      beside: pair[otherSide(side)],
      limit,
    });
  const [source, target] = await Promise.all(SIDES.map(of));
  return { source, target };
}

export const factsSideBySide = (job, both) =>
  h(
    "div.columns",
    SIDES.map((side) => both[side] && facts(job, side, both[side], both[otherSide(side)])),
  );

function facts(job, side, entity, other) {
  const theirs = new Set(other?.neighbours.map(({ id }) => id));
  const values = new Set(other?.literals.map(({ value }) => value));
  const fact = (term, whole, value, shared, note) => [
    h("dt", { title: whole }, term),
    h("dd", value, shared && h("span.mark.good", " ✓ shared"), note && h("small", note)),
  ];
  const literals = entity.literals.map(({ attribute, value }) =>
    fact(short(attribute), attribute, h("bdi", value), values.has(value)),
  );
  const neighbours = entity.neighbours.map((node) =>
    fact(
      node.relations.map(relationName).join(", "),
      node.relations.join(" "),
      node.verdict
        ? h("a", { href: pairAddress(job.id, side, node.id, node.match) }, name(node))
        : name(node),
      theirs.has(node.match),
      node.values.map((value) => clipped(value, 80)).join(" · "),
    ),
  );
  const [shown, total] = [
    literals.length + neighbours.length,
    entity.literal_count + entity.neighbour_count,
  ];
  return h(
    `section.card.${side}`,
    h("div", h("p.eyebrow", side), h("h2", name(entity)), h("p.id", entity.id)),
    shown
      ? h("dl.facts", literals, neighbours)
      : h("p.muted", "The graph says nothing more of it."),
    shown < total &&
      h("p.muted", `These are ${count(shown)} of its ${count(total)} values and neighbours.`),
  );
}
