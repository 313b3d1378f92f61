// One item: its curve, its figures, what is used next to it, and a way to block it.

import { api } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { compact, dateOf, span, times } from "../parts/format.js";
import { empty, panel } from "../parts/panel.js";
import { COLOURS, curve, legendEntry, plotArea, timeChart } from "../parts/plots.js";
import { confirmed, figure, itemLink, tag } from "../parts/widgets.js";
import { write } from "../parts/writing.js";
import { unblock } from "./blocked.js";

const [EVENTS, , USERS] = COLOURS;

export function itemCard({ subject, starts, onBlock }) {
  const [facts, legend] = [h("div.facts"), h("p.legend")];
  const plot = plotArea("chart", "Events and distinct users per interval");
  const content = h("div.item", facts, h("div", legend, plot));

  async function block({ item, label }) {
    const consequence = "It leaves every user’s list at once, on the topic too. You can unblock it later.";
    if (!(await confirmed(["Block ", tag(label), "?"], consequence, "Block"))) return;
    await write({ action: "block", item }, [tag(label), " is blocked for everyone."]);
    await onBlock();
  }

  function showFacts(item) {
    const onclick = () => (item.blocked ? unblock(item.item).then(onBlock) : block(item));
    const related = item.related.slice(0, 8).map((entry) => itemLink(entry));
    fill(
      facts,
      h("h2", tag(item.label), item.blocked && h("span.badge", { "data-tone": "bad" }, "Blocked")),
      h(
        "dl",
        figure("Events", compact(item.events)),
        figure("Users", compact(item.users)),
        figure("Burstiness", times(item.burstiness)),
      ),
      h(
        "div",
        h("h3", "Related"),
        related.length ? h("div.chips", related) : h("p.muted", "Nothing is used next to it yet."),
      ),
      h("button.link", { onclick, "data-key": "block" }, item.blocked ? "Unblock" : "Block for everyone"),
    );
  }

  function showCurves(all) {
    // A post made now, while the past is being replayed, would stretch the axis far beyond the stream.
    const untilNow = all.filter((one) => one.start <= starts().at(-1));
    const used = untilNow.some((one) => one.events) ? untilNow : all;
    // A burst shows as one only against the quiet before it.
    const quiet = starts().filter((start) => start < (used[0]?.start ?? Infinity));
    const intervals = [...quiet.map((start) => ({ start, events: 0, users: 0 })), ...used];
    const dates = intervals.map((one) => dateOf(one.start));
    const per = intervals.length > 1 ? ` per ${span(intervals[1].start - intervals[0].start)}` : "";
    fill(legend, legendEntry(EVENTS, `Events${per}`), legendEntry(USERS, "Distinct users"));
    timeChart(plot, [
      curve(
        dates,
        intervals.map((one) => one.events),
        EVENTS,
        { name: "Events" },
      ),
      curve(
        dates,
        intervals.map((one) => one.users),
        USERS,
        { name: "Users", fill: "none" },
      ),
    ]);
  }

  function show(item) {
    if (!item)
      return empty(
        ["Nobody has used ", tag(subject()), " yet"],
        "Check its spelling, or pick one from the lists below.",
      );
    showFacts(item);
    showCurves(item.intervals);
  }

  const { node, refresh } = panel({ content, load: () => api.item(subject()), show, rows: 5 });
  return { node: h("section.card", { "aria-label": "Item" }, node), refresh };
}
