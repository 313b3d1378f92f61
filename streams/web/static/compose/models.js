// The same request put to each model, side by side.

import { fill, h } from "../parts/dom.js";
import { empty, panel } from "../parts/panel.js";
import { card, tag } from "../parts/widgets.js";

const MODELS = {
  blend: "Every source, ranked online",
  terec: "Factors, updated on each event",
  ttcam: "Interests mixed with the moment",
  trending: "What everyone uses now",
};
const LENGTH = 5;

export function modelColumns(request, recommend) {
  const content = h("div.models");
  const load = () => Promise.all(Object.keys(MODELS).map((model) => recommend({ ...request(), model, k: LENGTH })));

  function column({ items }, index) {
    const [model, about] = Object.entries(MODELS)[index];
    const rows = items.map((entry) => h("li", { "data-reason": entry.reason }, tag(entry.label)));
    return h("div", h("h3", model), h("p", about), h("ol", { "aria-label": model }, rows));
  }

  function show(lists) {
    fill(content, lists.map(column));
    if (!lists.some((list) => list.items.length))
      return empty("No lists to compare", "They appear with the first suggestions.");
  }

  const columns = panel({ content, load, show, rows: 3 });
  return { ...columns, node: card("Side by side", "the same user and draft, by each model", columns.node) };
}
