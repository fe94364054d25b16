// The relations and attributes that a job found to correspond, and the seeds that it doubts.

import { h } from "../lib/dom.js";
import { count, pathName, short } from "../lib/format.js";
import { pairAddress } from "../lib/route.js";
import { badge, card, chance, name, row, table } from "./parts.js";
import { more } from "./states.js";

const PAGE = 10;
const term = (text, whole) => h("bdi", { title: whole }, text);

function paged(title, about, headings, items, cells) {
  if (!items.length) return null;
  const after = (first) => (first + PAGE < items.length ? first + PAGE : null);
  const element = table(headings, items.slice(0, PAGE).map(cells));
  const page = (first) => ({
    nodes: items
      .slice(first, first + PAGE)
      .map(cells)
      .map(row),
    next: after(first),
  });
  return card(
    title,
    h("p.muted", about),
    element,
    more(element.querySelector("tbody"), after(0), page),
  );
}

/** `labelled` knows the doubtful seeds. */
export const correspondences = ({ id, summary }, labelled) => [
  paged(
    "Relations that correspond",
    "Among matched entities: how many edges both graphs have, and their share of the source relation’s.",
    ["Source", "Target", "#Edges", "#Share"],
    summary.relations,
    (found) => [
      term(short(found.source), found.source),
      [term(short(found.target), found.target), " ", found.inverse && badge("inverse")],
      count(found.edges),
      chance(found.source_share),
    ],
  ),
  paged(
    "Attributes that correspond",
    "In a sample of matches: how often the two values agree, and the log-odds that this gives a match on average.",
    ["Source", "Target", "Type", "#Compared", "#Agree", "#Weight"],
    summary.attributes,
    (found) => [
      term(pathName(found.source), found.source.join(" ")),
      term(pathName(found.target), found.target.join(" ")),
      found.type ?? "",
      count(found.compared),
      chance(found.agreement),
      found.weight?.toFixed(1) ?? "",
    ],
  ),
  paged(
    "Doubtful seeds",
    "The graphs contradict these known links. Check them, and mend the seeds file.",
    ["Source", "Target", "#Chance of being right"],
    summary.doubtful_seeds,
    (seed) => [
      h(
        "a",
        { href: pairAddress(id, "source", seed.source, seed.target) },
        name(labelled("source", seed.source)),
      ),
      name(labelled("target", seed.target)),
      chance(seed.probability),
    ],
  ),
];
