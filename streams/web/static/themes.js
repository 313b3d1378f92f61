// Themes: TCAM's lasting interests and passing moments, with their top items and their curves.

import { api } from "./parts/api.js";
import { fill, h } from "./parts/dom.js";
import { dateOf, percent } from "./parts/format.js";
import { empty, every, panel } from "./parts/panel.js";
import { COLOURS, colourOf, curve, legendEntry, plotArea, sparkline, timeChart } from "./parts/plots.js";
import { bar, card, intro, itemAddress, tag } from "./parts/widgets.js";

const AT_FIRST = 8;
const ITEMS_SHOWN = 5;

export function themes(signal) {
  const [plot, legend] = [plotArea("chart", "The leading moments over time"), h("p.legend")];
  const timeline = card("What held attention", "the leading moments, over time", plot, legend);
  const moments = gallery("Moments", "What the public turns to for a while, whatever their interests.", (_, rank) => colourOf(rank));
  const interests = gallery("Interests", "What groups of users keep coming back to.", (theme) => colourOf(theme.index));
  const content = h("div.stack", timeline, moments.node, interests.node);
  let shown;

  function showTimeline(starts, leading) {
    const stacked = (theme, rank) => {
      const options = { name: theme.items[0].label, stackgroup: "all", fill: "tonexty", fillgradient: undefined };
      return curve(starts.map(dateOf), theme.curve, colourOf(rank), { ...options, fillcolor: `${colourOf(rank)}99` });
    };
    timeline.hidden = !leading.length;
    timeChart(plot, leading.map(stacked), { tickformat: ".0%" });
    fill(legend, leading.map((theme, rank) => legendEntry(colourOf(rank), tag(theme.items[0].label))));
  }

  function show(answer) {
    const [passing, lasting] = [answer.moments, answer.interests].map(largestFirst);
    if (!passing.length && !lasting.length) {
      return empty("No themes yet", "They are fitted in the background once events have arrived, and appear here by themselves.");
    }
    // Themes change only at a refit, and so many plots are slow to draw.
    if (shown === (shown = JSON.stringify(answer))) return;
    showTimeline(answer.starts, passing.slice(0, COLOURS.length));
    moments.show(passing);
    interests.show(lasting);
  }

  const all = panel({ content, load: api.themes, show, rows: 8 });
  every(10, signal, all.poll);
  const lead = "Every post is explained by its author’s interests or by the moment. These are the ones found.";
  return { node: h("div.view", intro("Themes", lead), all.node), follow: all.refresh };
}

const largestFirst = (list) => list.filter((theme) => theme.items.length).sort((a, b) => b.share - a.share);

function gallery(title, about, colourFor) {
  const grid = h("div.themes");
  const more = h("button.quiet", { onclick: () => ((limit = Infinity), show(all)) });
  const node = h("section.gallery", { "aria-label": title }, h("header", h("h2", title), h("p", about)), grid, more);
  let [all, limit] = [[], AT_FIRST];

  function show(list) {
    all = list;
    node.hidden = !all.length;
    more.hidden = all.length <= limit;
    more.textContent = `Show all ${all.length}`;
    fill(grid, all.slice(0, limit).map((theme, rank) => themeCard(theme, colourFor(theme, rank))));
  }
  return { node, show };
}

function themeCard({ items, share, curve: values }, colour) {
  const plot = plotArea("spark", "Weight over time");
  const row = ({ item, label, score }) => h("li", h("a", { href: itemAddress(item) }, tag(label), bar(score / items[0].score)));
  sparkline(plot, values, colour);
  const heading = h("header", h("h3", tag(items[0].label)), h("span", { title: "Share of events" }, percent(share, 1)));
  return h("article.card.theme", { "--colour": colour }, heading, plot, h("ol", items.slice(0, ITEMS_SHOWN).map(row)));
}
