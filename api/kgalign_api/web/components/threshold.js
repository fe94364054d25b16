// The probability histogram, with a slider that says what a threshold keeps.

import { chart } from "../lib/chart.js";
import { fill, h } from "../lib/dom.js";
import { count, percent } from "../lib/format.js";
import { remember } from "../lib/route.js";
import { card, figure } from "./parts.js";

/** `onChange` hears the chosen least probability, at once and at each move. */
export function thresholdCard({ counts, thresholds }, initial, onChange) {
  const slider = h("input", {
    type: "range",
    min: 0.5,
    max: 0.99,
    step: 0.01,
    "aria-label": "Threshold",
  });
  slider.value = initial ?? 0.5;
  const chosen = () => thresholds.find((each) => each.min_probability === slider.valueAsNumber);
  const [shown, figures] = [h("output"), h("div.figures.small", { "aria-live": "polite" })];
  const histogram = chart(
    "Source entities by the probability of their first candidate",
    (colours) => {
      const at = slider.valueAsNumber;
      const x = counts.map((_, bin) => (bin + 0.5) / counts.length);
      const bars = {
        type: "bar",
        x,
        y: counts,
        marker: {
          color: x.map((middle) => (middle > at ? colours.source : colours.muted)),
          opacity: x.map((middle) => (middle > at ? 1 : 0.45)),
        },
        hovertext: counts.map((number, bin) => `${bin}–${bin + 1}%: ${count(number)}`),
        hoverinfo: "text",
      };
      const line = { color: colours.text, width: 1.5, dash: "dot" };
      const top = Math.log10(Math.max(...counts, 10)) + 0.1;
      const layout = {
        height: 240,
        bargap: 0.15,
        margin: { l: 8, r: 20, t: 8, b: 8 },
        xaxis: {
          range: [0, 1],
          tickformat: ".0%",
          showgrid: false,
          title: { text: "Probability of the first candidate" },
        },
        yaxis: {
          type: "log",
          dtick: 1,
          range: [-0.3, top],
          title: { text: "Entities (log scale)" },
        },
        shapes: [{ type: "line", x0: at, x1: at, yref: "paper", y0: 0, y1: 1, line }],
      };
      return { data: [bars], layout };
    },
  );

  function update() {
    const kept = chosen();
    const measured = (share) => share !== null && `${percent(share)} by gold`;
    fill(shown, `${Math.round(kept.min_probability * 100)}%`);
    fill(
      figures,
      figure("Predicted matches kept", count(kept.matches), "seeds not counted"),
      figure("Expected precision", percent(kept.expected_precision), measured(kept.precision)),
      figure("Expected recall", percent(kept.expected_recall), measured(kept.recall)),
    );
    onChange(kept.min_probability);
  }
  slider.oninput = () => {
    update();
    histogram.redraw();
  };
  slider.onchange = () => remember({ threshold: slider.value });
  update();
  return card(
    "Choose a threshold",
    histogram,
    h("label.slider", h("span", "Keep matches from"), slider, shown),
    figures,
  );
}
