// The explanation of a pair: a waterfall, and the neighbours and values behind it.

import { chart, plain } from "../lib/chart.js";
import { h } from "../lib/dom.js";
import { capital, pathName, percent, relationName, signedNumber } from "../lib/format.js";
import { pairAddress } from "../lib/route.js";
import { card, chance, folded, name, table } from "./parts.js";

function waterfall(contributions) {
  const total = contributions.reduce((sum, part) => sum + part.log_odds, 0);
  const parts = [...contributions, { name: "together", log_odds: total }];
  const label = parts.map((part) => `${part.name} ${signedNumber(part.log_odds)}`).join(", ");
  let sum = 0;
  const sums = [0, ...contributions.map((part) => (sum += part.log_odds))];
  const [low, high] = [Math.min(...sums), Math.max(...sums)];
  return chart(`Log-odds: ${label}`, (colours, width) => {
    const room = (high - low || 1) * (width < 500 ? 0.4 : 0.12);
    const bars = {
      type: "waterfall",
      orientation: "h",
      y: parts.map((part) => plain(capital(part.name))),
      x: parts.map((part) => part.log_odds),
      measure: [...contributions.map(() => "relative"), "total"],
      text: parts.map((part) => signedNumber(part.log_odds)),
      textposition: "outside",
      textfont: { color: colours.text },
      hoverinfo: "skip",
      increasing: { marker: { color: colours.good } },
      decreasing: { marker: { color: colours.bad } },
      totals: { marker: { color: colours.muted } },
      connector: { line: { color: colours.muted, width: 1 } },
    };
    const layout = {
      height: 60 + 30 * parts.length,
      waterfallgap: 0.4,
      xaxis: {
        range: [low - room, high + room],
        zeroline: true,
        zerolinecolor: colours.muted,
        title: { text: "← against · log-odds · for →" },
      },
      yaxis: {
        showgrid: false,
        autorange: "reversed",
        ticklabelstandoff: 8,
        tickfont: { color: colours.text, size: 13 },
      },
    };
    return { data: [bars], layout };
  });
}

function listed(title, headings, items, cells) {
  return (
    items.length > 0 && folded(`${title} (${items.length})`, table(headings, items.map(cells)))
  );
}

export function evidenceCard(job, explanation) {
  const via = (node, relations) => [
    name(node),
    " ",
    h("small", relations.map(relationName).join(", ")),
  ];
  const valued = (values, path) => [h("bdi", values.join("; ")), " ", h("small", pathName(path))];
  const rivals = (side) =>
    listed(
      `Other candidates of the ${side}`,
      ["Candidate", "#Probability"],
      explanation[`${side}_rivals`],
      (rival) => [
        h(
          "a",
          { href: pairAddress(job.id, side, explanation[side].id, rival.entity) },
          name(rival),
        ),
        chance(rival.probability),
      ],
    );
  return card(
    "Evidence",
    h(
      "p.muted",
      "From the prior, each kind of evidence moves the log-odds. They end above 0 if the pair is more likely than not.",
    ),
    waterfall(explanation.contributions),
    explanation.name_likeness !== null &&
      h("p.muted", `The names are ${percent(explanation.name_likeness)} alike.`),
    listed(
      "Shared neighbours",
      ["Source", "Target", "#Log-odds"],
      explanation.shared_neighbours,
      (shared) => [
        via(shared.source, shared.source_relations),
        via(shared.target, shared.target_relations),
        signedNumber(shared.log_odds),
      ],
    ),
    listed(
      "Missing neighbours",
      ["Neighbour", "Of the", "Its counterpart", "#Log-odds"],
      explanation.missing_neighbours,
      (missing) => [
        via(missing.neighbour, missing.relations),
        missing.side,
        name(missing.counterpart),
        signedNumber(missing.log_odds),
      ],
    ),
    listed("Values compared", ["Source", "Target", "#Weight"], explanation.values, (compared) => [
      valued(compared.source_values, compared.source_path),
      valued(compared.target_values, compared.target_path),
      signedNumber(compared.weight),
    ]),
    rivals("source"),
    rivals("target"),
  );
}
