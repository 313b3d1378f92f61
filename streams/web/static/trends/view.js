// Trends: what is popular and what is bursting, and one item in detail.

import { api } from "../parts/api.js";
import { fill, h, keyedList } from "../parts/dom.js";
import { compact, span, times } from "../parts/format.js";
import { empty, every, panel } from "../parts/panel.js";
import { COLOURS, plotArea, sparkline } from "../parts/plots.js";
import { card, intro, itemAddress, tag } from "../parts/widgets.js";
import { blockedCard } from "./blocked.js";
import { itemCard } from "./item.js";

export function trends(signal) {
  let chosen = null;
  let latest = null;
  const subject = () => chosen ?? (latest?.bursting[0] ?? latest?.popular[0])?.item;
  const detail = itemCard({ subject, starts: () => latest.starts, onBlock: refresh });
  const blocked = blockedCard(refresh);
  const eventsShown = (entry) => compact(entry.curve.reduce((sum, events) => sum + events, 0));
  const popular = ranking("Popular", COLOURS[0], eventsShown);
  const bursting = ranking("Bursting", COLOURS[1], (entry) => times(entry.burstiness));
  const content = h("div.stack", detail.node, h("div.pair", popular.node, bursting.node));

  function show(answer) {
    latest = answer;
    // The detail stays on its item while ranks change around it.
    chosen = subject();
    if (!chosen)
      return empty("Nothing is trending yet", [
        "Post in Compose, or stream a file with ",
        h("code", "terec send"),
        ".",
      ]);
    popular.show(
      answer.popular,
      `right now, with their events of the last ${span(answer.interval * answer.starts.length)}`,
      chosen,
    );
    bursting.show(answer.bursting, "times their usual share", chosen);
    detail.refresh();
  }

  const lists = panel({ content, load: async () => sinceFirstEvent(await api.trending()), show, rows: 8 });

  function refresh() {
    return Promise.all([lists.refresh(), blocked.refresh()]);
  }

  function follow(parameters) {
    chosen = parameters.get("item") || null;
    if (latest) detail.node.scrollIntoView({ block: "nearest", behavior: "smooth" });
    refresh();
  }

  every(5, signal, lists.poll);
  const lead = "What everyone is using, and what has just taken off.";
  return { node: h("div.view", intro("Trends", lead, search()), lists.node, blocked.node), follow };
}

/** A young stream has not filled the curves yet, and their empty start would look like a lull. */
function sinceFirstEvent(trends) {
  const entries = [...trends.popular, ...trends.bursting];
  const first = trends.starts.findIndex((_, at) => entries.some((entry) => entry.curve[at]));
  for (const values of [trends.starts, ...entries.map((entry) => entry.curve)]) values.splice(0, first);
  return trends;
}

function search() {
  const onkeydown = ({ key, isComposing, target }) => {
    if (key === "Enter" && !isComposing) location.hash = itemAddress(target.value.trim());
  };
  const attributes = { type: "search", dir: "auto", maxlength: 128, placeholder: "Look up a tag" };
  return h("input.search", { ...attributes, "aria-label": "Look up a tag", onkeydown });
}

function ranking(title, colour, measure) {
  const [list, note, notice] = [h("ol.ranking"), h("span"), h("div")];
  let current;

  function row({ item, label }) {
    const [rank, value, plot] = [h("span.rank"), h("b"), plotArea("spark", "Events over time")];
    const link = h("a", { href: itemAddress(item) }, rank, tag(label), plot, value);
    let drawn;
    function update(entry, index) {
      rank.textContent = index + 1;
      value.textContent = measure(entry);
      link.ariaCurrent = item === current ? "true" : null;
      if (drawn !== entry.curve.join()) sparkline(plot, entry.curve, colour);
      drawn = entry.curve.join();
    }
    return { node: h("li", link), update };
  }

  const showRows = keyedList(list, (entry) => entry.item, row);
  function show(entries, unit, chosen) {
    note.textContent = unit;
    current = chosen;
    fill(notice, !entries.length && empty("All quiet", "Nothing stands out just now."));
    showRows(entries);
  }
  return { node: card(title, note, list, notice), show };
}
