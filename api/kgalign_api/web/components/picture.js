// A pair's neighbourhoods as one picture, with predicted and gold links. A click expands a node.

import { get } from "../lib/api.js";
import { chart, lines, plain } from "../lib/chart.js";
import { fill, h } from "../lib/dom.js";
import { capital, clipped, nameOf, percent, relationName } from "../lib/format.js";
import { SIDES } from "../lib/jobs.js";
import { otherSide } from "../lib/route.js";
import { layOut } from "./ladder.js";
import { card, choice } from "./parts.js";
import { failure } from "./states.js";

const [FIRST, LATER, ROW_HEIGHT] = [12, 8, 34];

export async function pictureCard(job, both) {
  const nodes = [];
  const byId = { source: new Map(), target: new Map() };
  const [roots, edges] = [{}, { source: [], target: [] }];
  const linked = (node, link) => byId[otherSide(node.side)].get(node[link]);
  const partnersOf = (node) => [linked(node, "match"), linked(node, "gold")].filter(Boolean);
  const [messages, expander] = [h("div"), h("div.toolbar")];

  function add(side, found, parent) {
    if (!byId[side].has(found.id)) {
      const depth = parent ? parent.depth + 1 : 0;
      const node = { ...found, side, parent, depth, children: [], place: nodes.length };
      nodes.push(node);
      byId[side].set(node.id, node);
      parent?.children.push(node);
    }
    return byId[side].get(found.id);
  }

  function grow(node, neighbourhood, most) {
    const fresh = neighbourhood.neighbours.filter(({ id }) => !byId[node.side].has(id));
    const later = new Set(fresh.slice(most));
    const shown = neighbourhood.neighbours.filter((found) => !later.has(found));
    edges[node.side].push(...shown.map((found) => [node, add(node.side, found, node)]));
    node.shown = shown.length;
    node.complete = shown.length === neighbourhood.neighbour_count;
  }

  async function expand(place) {
    if (!nodes[place]) return;
    const pair = [nodes[place], partnersOf(nodes[place])[0]];
    fill(messages);
    picture.ariaBusy = "true";
    try {
      for (const [node, beside] of [pair, pair.toReversed()]) {
        if (!node || node.complete) continue;
        const limit = Math.min((node.shown ?? 0) + 2 * LATER, 1000);
        const query = { side: node.side, node: node.node, beside: beside?.id, limit };
        grow(node, await get(`jobs/${job.id}/neighbourhood`, query), LATER);
      }
    } catch (error) {
      fill(messages, failure(error));
    }
    offer();
    await picture.redraw();
  }

  function offer() {
    const open = nodes.filter((node) => !node.complete);
    const options = Object.fromEntries(
      open.map((node) => [node.place, `${nameOf(node)} (${node.side})`]),
    );
    const focused = expander.contains(document.activeElement);
    const field = choice("Node", options, "", () => {});
    const button = h("button", { onclick: () => expand(field.control.value) }, "Expand");
    fill(expander, open.length > 0 && [field, button]);
    if (focused) field.control.focus();
  }

  function draw(colours, width) {
    const rows = layOut(roots, partnersOf, width);
    const links = (link, wanted = () => true) =>
      [...byId.source.values()]
        .filter((node) => linked(node, link) && wanted(node))
        .map((node) => [node, linked(node, link)]);
    const predicted = (node) => node.origin === "predicted";
    const data = [
      ...SIDES.map((side) =>
        lines(
          edges[side],
          { color: colours[side], width: 1 },
          { opacity: 0.45, showlegend: false },
        ),
      ),
      lines(links("gold"), { color: colours.gold, width: 7 }, { name: "Gold link", opacity: 0.55 }),
      lines(
        links("match", predicted),
        { color: colours.text, width: 1.5 },
        { name: "Predicted link" },
      ),
      lines(
        links("match", (node) => !predicted(node)),
        { color: colours.muted, width: 1.5, dash: "dot" },
        { name: "Seed or accepted" },
      ),
      ...SIDES.flatMap((side) => marks([...byId[side].values()], side, colours, width)),
    ];
    const layout = {
      height: rows * ROW_HEIGHT + (width < 500 ? 120 : 70),
      showlegend: true,
      xaxis: { visible: false, range: [-1.08, 1.08] },
      yaxis: { visible: false, range: [rows - 0.4, -1] },
    };
    return { data, layout };
  }

  for (const side of SIDES.filter((side) => both[side])) {
    roots[side] = add(side, both[side]);
    grow(roots[side], both[side], FIRST);
  }
  // Whom the two are linked to belongs in the picture, neighbour or not.
  for (const root of SIDES.every((side) => roots[side]) ? Object.values(roots) : []) {
    const side = otherSide(root.side);
    for (const entity of new Set([root.match, root.gold])) {
      if (!entity || byId[side].has(entity)) continue;
      add(side, await get(`jobs/${job.id}/neighbourhood`, { side, entity, limit: 1 }), roots[side]);
    }
  }
  const picture = chart("Both neighbourhoods, and the links between them", draw, expand);
  offer();
  return card(
    "Neighbourhoods",
    h("p.muted", "Click a filled node to add its neighbours."),
    picture,
    expander,
    messages,
  );
}

function marks(nodes, side, colours, width) {
  const about = (node) => [
    nameOf(node),
    ...(node.values ?? []),
    node.relations?.map(relationName).join(", "),
    node.verdict && `${node.verdict}${node.match ? `, ${percent(node.probability)}` : ""}`,
  ];
  // A label may reach the middle of the picture, and a Chinese character is twice a letter's width.
  const label = (node) => {
    const letter = /[\u2e80-\ud7af]/.test(nameOf(node)) ? 12.5 : 6.8;
    return clipped(
      nameOf(node),
      Math.max(4, Math.floor((Math.abs(node.labelX) * width * 0.46 - 12) / letter)),
    );
  };
  const halo = Array(4).fill(`0 0 2px ${colours.surface}`).join();
  const labels = {
    mode: "text",
    x: nodes.map((node) => node.labelX),
    y: nodes.map((node) => node.y - 0.12),
    text: nodes.map((node) => plain(label(node))),
    textposition: side === "source" ? "top right" : "top left",
    textfont: {
      color: nodes.map((node) => colours[node.depth ? "text" : side]),
      weight: nodes.map((node) => (node.depth ? 400 : 700)),
      shadow: halo,
    },
    hoverinfo: "skip",
    showlegend: false,
  };
  const markers = {
    name: capital(side),
    mode: "markers",
    x: nodes.map((node) => node.x),
    y: nodes.map((node) => node.y),
    customdata: nodes.map((node) => node.place),
    hovertext: nodes.map((node) =>
      about(node)
        .filter(Boolean)
        .map((text) => plain(clipped(text, 80)))
        .join("<br>"),
    ),
    hoverinfo: "text",
    marker: {
      symbol: side === "source" ? "circle" : "square",
      size: nodes.map((node) => (node.depth ? 11 : 18)),
      color: nodes.map((node) => (node.complete ? colours.surface : colours[side])),
      line: { color: colours[side], width: 2.5 },
      opacity: 1,
    },
  };
  return [labels, markers];
}
