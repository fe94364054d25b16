// Every entity's answer: search, filter and sort, and one entity's candidates beside the list.

import { candidatesPanel } from "../components/candidates.js";
import { chance, choice, name, outcomeMark, verdictBadges } from "../components/parts.js";
import { empty, more, slot } from "../components/states.js";
import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { capital } from "../lib/format.js";
import { hasGold, RANKINGS } from "../lib/jobs.js";
import { otherSide, remember } from "../lib/route.js";

const [PAGE, TYPING_MS] = [50, 150];
const VERDICTS = { "": "Any", matched: "Matched", uncertain: "Uncertain", dangling: "Dangling" };
const OUTCOMES = {
  "": "Any",
  right: "✓ Right",
  top10: "≈ In the top 10",
  missed: "✗ Missed",
  unjudged: "Not judged",
};
const SORTS = {
  "-probability": "Surest first",
  probability: "Least sure first",
  "-dangling_probability": "Dangling first",
  label: "By name",
};
const narrow = matchMedia("(max-width: 860px)");

export default function entities({ job, query, signal }) {
  const gold = hasGold(job);
  const filters = {
    side: "source",
    q: "",
    verdict: "",
    outcome: "",
    sort: gold ? "outcome" : "label",
    ranking: "final",
  };
  for (const name in filters) filters[name] = query[name] ?? filters[name];
  let selected = query.entity;
  const [list, detail, aside] = [slot(), slot(), h("aside")];

  function showDetail(button) {
    for (const other of list.querySelectorAll("[aria-current]")) other.ariaCurrent = null;
    if (button) button.ariaCurrent = "true";
    (narrow.matches && button ? button.parentElement : aside).append(detail);
    detail.load(() =>
      selected
        ? candidatesPanel(job, filters.side, selected, filters.ranking)
        : h(
            "div.card.hint",
            empty(
              "Choose an entity",
              "Its ten best candidates appear here. The arrow keys move through the list.",
            ),
          ),
    );
  }

  function item(answer) {
    const [first] = answer.candidates;
    const onclick = () => {
      selected = answer.entity;
      remember({ entity: selected });
      showDetail(button);
    };
    const button = h(
      "button.entity",
      { onclick, value: answer.entity },
      h(
        "span.grow",
        h("strong", name(answer)),
        h("small", first ? ["→ ", name(first)] : "No candidate"),
      ),
      h("span.marks", outcomeMark(answer.outcome), verdictBadges(answer)),
      chance(first?.probability ?? 0),
    );
    return h("li", button);
  }

  async function page(cursor) {
    const { items, next } = await get(`jobs/${job.id}/alignments`, {
      ...filters,
      cursor,
      k: 1,
      limit: PAGE,
    });
    return { nodes: items.map(item), next };
  }

  async function show() {
    fill(swap, `${capital(filters.side)} → ${otherSide(filters.side)} ⇄`);
    await list.load(async () => {
      const first = await page();
      if (!first.nodes.length)
        return h(
          "div.card",
          empty("No entity fits", "Search for less, clear a filter, or swap source and target."),
        );
      const items = h("ul.entities", { onkeydown: step }, first.nodes);
      return h("div.card.flush", items, more(items, first.next, page));
    });
    showDetail(
      [...list.querySelectorAll("button.entity")].find((button) => button.value === selected),
    );
  }

  function change(changes) {
    if (signal.aborted) return;
    Object.assign(filters, changes);
    remember({ ...changes, entity: selected });
    show();
  }

  let typing;
  const search = h("input", {
    type: "search",
    value: filters.q,
    placeholder: "Part of a name, or a whole id",
  });
  search.oninput = () => {
    list.ariaBusy = "true";
    clearTimeout(typing);
    typing = setTimeout(() => change({ q: search.value }), TYPING_MS);
  };
  const swap = h("button", { title: "Swap source and target" });
  swap.onclick = () => {
    selected = undefined;
    change({ side: otherSide(filters.side) });
  };
  const filter = (label, name, options) =>
    choice(label, options, filters[name], (value) => change({ [name]: value }));
  show();
  return [
    h(
      "div.toolbar",
      h("label.field.grow", h("span", "Search"), search),
      filter("Verdict", "verdict", VERDICTS),
      gold && filter("Against gold", "outcome", OUTCOMES),
      filter("Order", "sort", gold ? { outcome: "Errors first", ...SORTS } : SORTS),
      job.rankings.length > 1 && filter("Ranking", "ranking", RANKINGS),
      swap,
    ),
    h("div.master", list, aside),
  ];
}

function step(event) {
  const way = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  const button = way && event.target.closest(".entities > li")?.[way]?.firstElementChild;
  if (!button) return;
  event.preventDefault();
  button.focus();
  button.click();
}
