// Small pieces that many views share. Each mark has a word or a sign besides its colour.

import { h } from "../lib/dom.js";
import { nameOf, percent } from "../lib/format.js";

const OUTCOMES = {
  right: ["good", "✓ right"],
  top10: ["warn", "≈ top 10"],
  missed: ["bad", "✗ missed"],
};
const TONES = {
  matched: "good",
  uncertain: "warn",
  succeeded: "good",
  running: "info",
  failed: "bad",
  seed: "info",
  reviewed: "info",
};

export const badge = (word, tone = TONES[word] ?? "plain") => h(`span.badge.${tone}`, word);

export const outcomeMark = (outcome) =>
  outcome in OUTCOMES && h(`span.mark.${OUTCOMES[outcome][0]}`, OUTCOMES[outcome][1]);

export const verdictBadges = ({ verdict, origin }) => [
  origin !== "seed" && badge(verdict),
  origin !== "predicted" && badge(origin),
];

/** `bdi` keeps right-to-left text from reordering what is around it. */
export const name = (node) => h("bdi", { title: node.entity ?? node.id }, nameOf(node));

export function chance(probability) {
  const bar = h("i");
  bar.style.width = `${probability * 100}%`;
  return h("span.chance", h("span.bar", bar), percent(probability));
}

export const card = (title, ...content) => h("section.card", h("h2", title), ...content);

export const folded = (title, ...content) => h("details", h("summary", title), ...content);

export const figure = (label, value, note) =>
  h("div.figure", h("span", label), h("strong", value), note && h("small", note));

export const row = (cells) =>
  h(
    "tr",
    cells.map((cell) => h("td", [cell])),
  );

/** A heading that begins with `#` is of a column of numbers. */
export function table(headings, rows) {
  const head = h(
    "tr",
    headings.map((text) => h("th", { scope: "col" }, text.replace(/^#/, ""))),
  );
  const element = h("table", h("thead", head), h("tbody", rows.map(row)));
  headings.forEach(
    (text, place) => text[0] === "#" && element.classList.add(`number-${place + 1}`),
  );
  return h("div.scroll", element);
}

/** A labelled select over `{value: text}`. */
export function choice(label, options, value, onChange) {
  const items = Object.entries(options).map(([value, text]) => h("option", { value }, text));
  const select = h(
    "select",
    { "aria-label": label, onchange: () => onChange(select.value) },
    items,
  );
  if (Object.hasOwn(options, value)) select.value = value;
  return h("label.field", h("span", label), select);
}
