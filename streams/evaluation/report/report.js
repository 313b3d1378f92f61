// Draws the charts from `found` and the other constants that the page sets. Users' text never comes here.

const OWN = ["#7565ff", "#ee5d9b", "#b968ee", "#3d9bf5", "#e5566a", "#22b8dd", "#4a4fc9"];
const BASELINE = ["#17b3a3", "#f5a524", "#8792ad", "#f2683c", "#7fbf3a", "#a9795a", "#d9b800"];
const THEME = ["#7565ff", "#ee5d9b", "#17b3a3", "#f5a524", "#3d9bf5", "#f2683c", "#7fbf3a", "#b968ee"];
const DASHES = { "half-typed": "dot", published: "dash" };
const ROW_HEIGHT = 34;

// The kinds of list of one model share its colour; the points of a sweep do not.
const identity = (result) => `${result.model} ${result.setting}`;
const isOwn = (result) => engineModels.includes(result.model);
const runs = found.results.map((result, index) => {
  const family = [...new Set(found.results.filter((other) => isOwn(other) === isOwn(result)).map(identity))];
  const palette = isOwn(result) ? OWN : BASELINE;
  const colour = palette[family.indexOf(identity(result)) % palette.length];
  return { ...result, name: names[index], colour, dash: DASHES[result.lists], score: result.recall ?? result.ndcg };
});

const byId = (id) => document.getElementById(id);
const dates = (seconds) => seconds.map((second) => new Date(second * 1000).toISOString());
const day = (date) => new Date(date).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: "UTC" });

function draw(node, traces, { xaxis, yaxis, ...layout }) {
  if (!node?.clientWidth) return;
  const axis = { fixedrange: true, zeroline: false, automargin: true, ticklabelstandoff: 5 };
  const spikes = { spikethickness: 1, spikedash: "solid", spikecolor: "#8792ad" };
  const whole = {
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    showlegend: false,
    font: { family: getComputedStyle(node).fontFamily, size: 11 },
    margin: { l: 36, r: 10, t: 8, b: 32 },
    hoverlabel: { namelength: -1, bgcolor: "#191a2b", font: { color: "#fff" } },
    xaxis: { ...axis, ...spikes, showgrid: false, ...xaxis },
    yaxis: { ...axis, rangemode: "tozero", nticks: 7, ...yaxis },
    ...layout,
  };
  Plotly.newPlot(node, traces, whole, { displayModeBar: false, responsive: true });
}

function drawScores() {
  const trace = {
    type: "bar",
    orientation: "h",
    width: 0.5,
    x: runs.map((run) => run.score),
    marker: { color: runs.map((run) => run.colour), opacity: runs.map((run) => (run.dash ? 0.45 : 1)), cornerradius: 4 },
    error_x: { array: runs.map((run) => run.margin), thickness: 1.2, width: 4 },
    hoverinfo: "skip",
  };
  draw(byId("scores"), [trace], {
    margin: { l: 8, r: 12, t: ROW_HEIGHT, b: 0, autoexpand: false },
    xaxis: { side: "top", showgrid: true, rangemode: "tozero" },
    yaxis: { visible: false, range: [runs.length - 0.5, -0.5] },
  });
}

function drawLines(measure, x, xaxis) {
  const traces = runs.map((run) => ({
    x,
    y: run[measure],
    name: run.name,
    mode: x.length > 1 ? "lines" : "markers",
    line: { color: run.colour, dash: run.dash, width: isOwn(run) && !run.dash ? 3 : 1.7 },
    hovertemplate: "%{y:.3f}",
  }));
  draw(byId(measure), traces, { xaxis, hovermode: "x unified" });
}

function drawKinds() {
  const traces = runs.map((run) => ({
    type: "bar",
    x: [`Repeats (${Math.round(100 * found.repeats)}%)`, `New to the user (${Math.round(100 - 100 * found.repeats)}%)`],
    y: [run.recall_repeat, run.recall_new],
    marker: { color: run.colour, opacity: run.dash ? 0.45 : 1, cornerradius: 4 },
    hovertemplate: `${run.name}: %{y:.3f}<extra></extra>`,
  }));
  draw(byId("kinds"), traces, { bargroupgap: 0.14, bargap: 0.16 });
}

function drawCost() {
  const traces = runs.map((run) => ({
    x: [run.seconds],
    y: [run.score],
    mode: "markers",
    cliponaxis: false,
    marker: { color: run.colour, size: 13, symbol: run.dash ? "circle-open" : "circle" },
    hovertemplate: `${run.name}: %{y:.4f} in %{x:.2f} s<extra></extra>`,
  }));
  draw(byId("cost"), traces, { xaxis: { ticksuffix: " s", rangemode: "tozero" }, yaxis: { rangemode: "normal" } });
}

function drawMixing() {
  const x = usersByMixing.map((_, bin) => (bin + 0.5) / usersByMixing.length);
  const marker = { color: x.map((mixing) => `hsl(${Math.round(334 - 88 * mixing)}, 68%, 63%)`), cornerradius: 3 };
  const trace = { type: "bar", x, y: usersByMixing, marker, hovertemplate: "%{y:,} users near λ = %{x:.2f}<extra></extra>" };
  const title = { text: "← what everyone is talking about · their own interests →" };
  draw(byId("mixing"), [trace], { xaxis: { range: [0, 1], title }, bargap: 0.12 });
}

function drawThemes(gallery) {
  const x = dates(times);
  gallery.querySelectorAll(".theme").forEach((card, index) => {
    const color = THEME[index % THEME.length];
    const y = JSON.parse(card.dataset.curve);
    card.querySelector("time").textContent = day(x[y.indexOf(Math.max(...y))]);
    card.style.setProperty("--colour", color);
    const fillgradient = { type: "vertical", colorscale: [[0, `${color}00`], [1, `${color}66`]] };
    const mode = y.length > 1 ? "lines" : "markers";
    const hovertemplate = "%{x}: %{y:,.0f}<extra></extra>";
    draw(card.querySelector(".spark"), [{ x, y, mode, line: { color, width: 1.5 }, fill: "tozeroy", fillgradient, hovertemplate }], {
      margin: { l: 1, r: 1, t: 3, b: 2 },
      xaxis: { visible: false },
      yaxis: { visible: false },
    });
  });
}

for (const key of document.querySelectorAll("[data-run]")) {
  key.style.setProperty("--colour", runs[key.dataset.run].colour);
  key.classList.toggle("variant", Boolean(runs[key.dataset.run].dash));
}
for (const span of document.querySelectorAll(".period")) {
  span.textContent = dates([times[0], times.at(-1)]).map(day).join(" to ");
}
const lengths = Array.from({ length: found.k }, (_, index) => index + 1);
for (const measure of ["recall_at", "ndcg_at", "precision_at", "f1_at"]) {
  drawLines(measure, lengths, { dtick: found.k <= 20 ? 1 : undefined });
}
drawLines("over_time", dates(found.periods ?? []), { type: "date", tickangle: 0, nticks: 6 });
drawScores();
drawKinds();
drawCost();
drawMixing();
document.querySelectorAll(".gallery > .themes").forEach(drawThemes);
for (const more of document.querySelectorAll("details")) {
  more.addEventListener("toggle", () => drawThemes(more), { once: true });
}
