// A sample of a neural job's embeddings in two dimensions, with its seeds and errors.

import { candidatesPanel } from "../components/candidates.js";
import { card } from "../components/parts.js";
import { empty, slot } from "../components/states.js";
import { get } from "../lib/api.js";
import { chart, lines, plain } from "../lib/chart.js";
import { h } from "../lib/dom.js";
import { clipped, count, nameOf } from "../lib/format.js";
import { hasGold } from "../lib/jobs.js";
import { jobAddress, remember } from "../lib/route.js";

const isError = (point) => ["top10", "missed"].includes(point.outcome);
const isSeed = (point) => point.origin === "seed";

export default async function embeddings({ job, query }) {
  const { points } = await get(`jobs/${job.id}/projection`);
  const list = h("a", { href: jobAddress(job.id, "entities") }, "See them as a list");
  const detail = slot(() =>
    query.entity
      ? candidatesPanel(job, query.side, query.entity)
      : h("div.card.hint", empty("Choose a point", "Its ten best candidates appear here.", list)),
  );
  const pick = (place) => {
    const { side, entity } = points[place];
    remember({ side, entity });
    detail.load(() => candidatesPanel(job, side, entity));
  };
  const errors = hasGold(job)
    ? " A line joins each error to its gold counterpart."
    : " With gold links, errors would be marked.";
  const about = `t-SNE of ${count(points.length)} sampled entities. Counterparts should lie together.${errors} Drag to zoom, and double-click to see all.`;
  const picture = chart(
    "The embeddings of a sample of entities",
    (colours, width) => draw(points, colours, width),
    pick,
  );
  return h(
    "div.master.wide-first",
    card("Embeddings", h("p.muted", about), picture),
    h("aside", detail),
  );
}

function draw(points, colours, width) {
  const trace = (name, wanted, marker) => {
    const places = [...points.keys()].filter((place) => wanted(points[place]));
    const of = (read) => places.map((place) => read(points[place]));
    const hovertext = of((point) => `${plain(clipped(nameOf(point), 80))}<br>${point.side}`);
    return {
      name,
      mode: "markers",
      x: of((p) => p.x),
      y: of((p) => p.y),
      customdata: places,
      hovertext,
      hoverinfo: "text",
      marker,
    };
  };
  const scale = width < 500 ? 0.6 : 1;
  const wrong = points.filter((point) => point.side === "source" && isError(point));
  const segments = wrong
    .filter(({ partner }) => partner !== null)
    .map((point) => [point, points[point.partner]]);
  const data = [
    lines(segments, { color: colours.bad, width: 1 }, { opacity: 0.25, name: "To gold" }),
    trace("Source", (point) => point.side === "source", {
      color: colours.source,
      size: 8 * scale,
      opacity: 0.7,
    }),
    trace("Target", (point) => point.side === "target", {
      color: colours.target,
      size: 5 * scale,
      symbol: "square",
      opacity: 0.9,
    }),
    trace("Seed", isSeed, {
      color: colours.good,
      size: 12 * scale,
      symbol: "circle-open",
      opacity: 0.7,
    }),
    trace("Error", (point) => wrong.includes(point), {
      size: 8 * scale,
      symbol: "x-thin",
      line: { color: colours.bad, width: 1.5 },
    }),
  ];
  const axis = { visible: false, fixedrange: false };
  return {
    data,
    layout: {
      height: Math.max(420, Math.min(width * 0.85, 640)),
      showlegend: true,
      xaxis: axis,
      yaxis: axis,
      uirevision: 1,
    },
  };
}
