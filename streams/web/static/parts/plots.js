// Plots, by Plotly. It is large, so it loads when the first one is drawn.

import { h } from "./dom.js";

/** Mid tones, which hold on light and on dark. The stylesheet colours the axes. */
export const COLOURS = [
  "#7565ff",
  "#ee5d9b",
  "#17b3a3",
  "#f5a524",
  "#3d9bf5",
  "#f2683c",
  "#7fbf3a",
  "#b968ee",
  "#22b8dd",
  "#d9b800",
  "#e5566a",
  "#8792ad",
];
export const colourOf = (index) => COLOURS[index % COLOURS.length];

let library;

function plotly() {
  library ??= new Promise((resolve, reject) => {
    function onerror() {
      library = null;
      reject(new Error("Plotly did not load."));
    }
    document.head.append(h("script", { src: "static/plotly.min.js", onload: () => resolve(window.Plotly), onerror }));
  });
  return library;
}

// Plotly's own `responsive` option would hold every plot ever drawn in a listener on the window.
const resizes = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) {
    if (!target.isConnected) release(target);
    else if (contentRect.width && target.layout.width !== target.clientWidth)
      window.Plotly.relayout(target, sizeOf(target));
  }
});

const sizeOf = (node) => ({ width: node.clientWidth, height: node.clientHeight });

function release(node) {
  resizes.unobserve(node);
  window.Plotly.purge(node);
}

async function draw(node, traces, layout, config) {
  const Plotly = await plotly();
  if (!node.isConnected) return;
  const clear = { paper_bgcolor: "transparent", plot_bgcolor: "transparent", showlegend: false };
  await Plotly.react(node, traces, { ...clear, ...sizeOf(node), ...layout }, { displayModeBar: false, ...config });
  resizes.observe(node);
}

/** Plotly reads a subset of HTML in names, so users' text is escaped. */
const asText = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

export function curve(x, y, colour, { name = "", ...more } = {}) {
  const line = { color: colour, width: 2, shape: "spline", smoothing: 0.5 };
  const fillgradient = {
    type: "vertical",
    colorscale: [
      [0, `${colour}00`],
      [1, `${colour}55`],
    ],
  };
  const mode = y.length > 1 ? "lines" : "markers";
  return { x, y, name: asText(name), mode, line, fill: "tozeroy", fillgradient, cliponaxis: false, ...more };
}

export function sparkline(node, values, colour) {
  const axes = { xaxis: { visible: false }, yaxis: { visible: false, range: [0, Math.max(...values) || 1] } };
  const trace = curve(undefined, values, colour);
  trace.line.width = 1.5;
  return draw(node, [trace], { ...axes, margin: { l: 1, r: 1, t: 3, b: 2 } }, { staticPlot: true });
}

export function timeChart(node, traces, { yaxis, hovermode = "x unified" } = {}) {
  const spike = { spikethickness: 1, spikedash: "solid" };
  const axis = { fixedrange: true, ticklabelstandoff: 6 };
  return draw(node, traces, {
    font: { family: getComputedStyle(node).fontFamily, size: 11 },
    margin: { l: 40, r: 8, t: 8, b: 42 },
    hovermode,
    hoverlabel: { namelength: 40 },
    xaxis: { ...axis, ...spike, type: "date", showgrid: false, tickangle: 0, nticks: Math.ceil(node.clientWidth / 90) },
    yaxis: { ...axis, rangemode: "nonnegative", zeroline: false, nticks: 5, hoverformat: ",.0f", ...yaxis },
  });
}

export const plotArea = (kind, description) => h(`div.plot.${kind}`, { role: "img", "aria-label": description });
export const legendEntry = (colour, ...name) => h("span.key", { "--colour": colour }, ...name);
