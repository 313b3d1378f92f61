// Health: throughput, lag, live recall against the yardsticks, workers, refits and rejects.

import { fill, h } from "./parts/dom.js";
import { ago, compact, moment, percent, plural, whole } from "./parts/format.js";
import { empty, panel } from "./parts/panel.js";
import { COLOURS, curve, plotArea, timeChart } from "./parts/plots.js";
import { onStatus, samples } from "./parts/status.js";
import { bar, card, figure, intro } from "./parts/widgets.js";

export function health(signal) {
  const [problems, figures, recall, workers, rejects] = [h("div.stack"), h("dl.tiles"), h("div"), h("div"), h("div")];
  const [rate, lag] = [plotArea("chart.low", "Events per second"), plotArea("chart.low", "Lag")];
  const recallNote = h("span");
  const content = h(
    "div.stack",
    problems,
    figures,
    h(
      "div.pair",
      card("Throughput", "events per second, since this page opened", rate),
      card("Lag", "records waiting", lag),
    ),
    h("div.pair", card("Live recall", recallNote, recall), card("Workers", "and the shards that each serves", workers)),
    card("Recent rejects", "records that could not be used", rejects),
  );
  let latest;

  function show(status) {
    const times = samples.map((sample) => sample.time);
    const fromZero = (values) => ({ yaxis: { range: [0, Math.max(4, 1.15 * Math.max(...values))] } });
    for (const [plot, name, colour] of [
      [rate, "rate", COLOURS[0]],
      [lag, "lag", COLOURS[3]],
    ]) {
      const values = samples.map((sample) => sample[name]);
      const trace = curve(times, values, colour, { hovertemplate: "%{y}<extra></extra>" });
      // A spline would swing below zero between two samples of it.
      trace.line.shape = "linear";
      timeChart(plot, [trace], fromZero(values));
    }
    recallNote.textContent = `how often the next item was in the top ${status.k}`;
    fill(
      problems,
      problemsOf(status).map((problem) => h("p.problem", { "data-tone": "wary" }, problem)),
    );
    fill(figures, figuresOf(status));
    fill(recall, recallOf(status));
    fill(workers, status.workers.map(workerRow));
    fill(rejects, rejectsOf(status));
  }

  const all = panel({ content, load: async () => latest.status ?? Promise.reject(latest.error), show, rows: 8 });
  onStatus((update) => {
    latest = update;
    all.refresh();
  }, signal);
  return {
    node: h("div.view", intro("Health", "How the workers are keeping up, and how often they are right."), all.node),
  };
}

function problemsOf({ problems, unserved_shards: unserved, shard_count: count }) {
  const waiting = `${unserved.length} of ${count} shards have no worker just now; their users get what is trending.`;
  return unserved.length ? [waiting, ...problems] : problems;
}

function figuresOf(status) {
  const rejected = Object.values(status.rejected).reduce((sum, count) => sum + count, 0);
  return [
    figure("Events learned", compact(status.events), `${compact(status.events_per_second)} per second`),
    figure("Lag", compact(status.lag), status.stream_time ? `stream at ${moment(status.stream_time)}` : "no events yet"),
    figure("Last checkpoint", ago(status.last_checkpoint), plural(status.shard_count, "shard")),
    figure("Last refit", ago(status.last_refit), plural(status.refits, "refit")),
    figure("Rejected", compact(rejected), `${compact(status.skipped)} skipped`),
  ];
}

function recallOf({ recall, model: serving }) {
  const measured = Object.entries(recall).filter(([, { predictions }]) => predictions);
  if (!measured.length)
    return empty("Not measured yet", "Posts are ranked before they are learned; the score starts with the first.");
  const row = ([model, { recall: share }]) => {
    const name = h("p", model, h("small", model === serving ? "serving" : "yardstick"));
    const colour = model === serving ? COLOURS[0] : COLOURS.at(-1);
    return h("div.score", { "--colour": colour }, name, h("b", percent(share, 1)), bar(share));
  };
  return measured.sort(([, a], [, b]) => b.recall - a.recall).map(row);
}

function workerRow({ url, state, shards, shard_count: count, events_per_second: rate, lag, refit_seconds: refit }) {
  const square = (_, shard) => h(shards.includes(shard) ? "i.held" : "i", { title: `Shard ${shard}` });
  const facts = [`${compact(rate)} events/s`, `lag ${whole(lag)}`, refit && `last refit took ${refit.toFixed(1)} s`];
  return h(
    "div.worker",
    h("p", h("code", url), h("span.badge", { "data-tone": state === "serving" ? "good" : "wary" }, state)),
    h(
      "div.shards",
      { role: "img", "aria-label": `${shards.length} of ${count} shards` },
      Array.from({ length: count }, square),
    ),
    h("p.muted", facts.filter(Boolean).join(" · ")),
  );
}

function rejectsOf({ recent_rejects: recent }) {
  if (!recent.length) return empty("Nothing rejected", "Every record so far could be used.");
  const row = ({ time, reason, detail, topic, partition, offset }) => {
    const place = `${topic} · partition ${partition} · offset ${offset} · ${ago(time)}`;
    return h("li", h("span.badge", { "data-tone": "bad" }, reason), h("div", h("p", detail), h("p.muted", place)));
  };
  return h("ul.rejects", recent.map(row));
}
