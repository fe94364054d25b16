// Plotly, loaded when the first chart is drawn, in the page's colours.

import { failure } from "../components/states.js";
import { fill, h } from "./dom.js";

const COLOURS = ["text", "muted", "line", "surface", "source", "target", "good", "bad", "gold"];
// Plotly adds the styles of its maps inline, against our policy, unless an element has this id.
const MAP_STYLES = "17ae9e42e4fa3e7c06fe95ec91b1119e5a4c05dc79afabe050bbaba88da47580";
let library;

function plotly() {
  library ??= new Promise((resolve, reject) => {
    const onerror = () => {
      library = undefined;
      reject(new Error("The chart library did not load. Reload the page."));
    };
    const onload = () => resolve(window.Plotly);
    document.head.append(
      h("script", { id: MAP_STYLES, src: "static/plotly.min.js", onload, onerror }),
    );
  });
  return library;
}

/** Plotly reads tags in every text, so all text from a graph goes through this. */
export const plain = (text) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** Segments `[{x, y}, {x, y}]` as one trace. */
export function lines(segments, line, rest) {
  const along = (axis) => segments.flatMap((ends) => [...ends.map((end) => end[axis]), null]);
  return { x: along("x"), y: along("y"), mode: "lines", line, hoverinfo: "skip", ...rest };
}

function palette() {
  const probe = document.body.appendChild(h("i"));
  const colours = COLOURS.map((name) => {
    probe.style.color = `var(--${name})`;
    return [name, getComputedStyle(probe).color];
  });
  probe.remove();
  return Object.fromEntries(colours);
}

function styled(layout, colours, width) {
  const axis = { gridcolor: colours.line, zeroline: false, automargin: true, fixedrange: true };
  const font = {
    family: getComputedStyle(document.body).fontFamily,
    size: 12,
    color: colours.muted,
  };
  return {
    width,
    height: 260,
    font,
    margin: { l: 8, r: 8, t: 8, b: 8 },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    showlegend: false,
    legend: { orientation: "h", x: 0.5, xanchor: "center", y: 1, yanchor: "bottom" },
    hovermode: "closest",
    hoverlabel: {
      bgcolor: colours.surface,
      bordercolor: colours.muted,
      font: { ...font, color: colours.text },
    },
    ...layout,
    xaxis: { ...axis, ...layout.xaxis },
    yaxis: { ...axis, ...layout.yaxis },
  };
}

/** An element that draws `figure(colours, width)`, which is `{data, layout}`, at each `redraw()`. */
export function chart(label, figure, onPick) {
  const element = h("div.chart", { role: "img", "aria-label": label, "aria-busy": true });
  const gone = new AbortController();
  let width;

  element.redraw = async () => {
    try {
      const Plotly = await plotly();
      if (!element.clientWidth) return;
      const [colours, first] = [palette(), !element.on];
      const { data, layout } = figure(colours, width);
      await Plotly.react(element, data, styled(layout, colours, width), { displayModeBar: false });
      if (first && onPick) element.on("plotly_click", ({ points }) => onPick(points[0].customdata));
    } catch (error) {
      fill(element, failure(error));
    }
    element.ariaBusy = null;
  };
  const watcher = new ResizeObserver(() => {
    if (!element.isConnected && width) {
      watcher.disconnect();
      gone.abort();
      window.Plotly?.purge(element);
    } else if (element.clientWidth && element.clientWidth !== width) {
      width = element.clientWidth;
      element.redraw();
    }
  });
  watcher.observe(element);
  addEventListener("themechange", element.redraw, { signal: gone.signal });
  return element;
}
