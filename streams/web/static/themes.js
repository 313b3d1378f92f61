// Themes: TCAM's lasting interests and passing moments, with their top items and their curves.

import { api } from "./parts/api.js";
import { fill, h } from "./parts/dom.js";
import { dateOf, percent } from "./parts/format.js";
import { empty, every, panel } from "./parts/panel.js";
import { COLOURS, colourOf, curve, legendEntry, plotArea, sparkline, timeChart } from "./parts/plots.js";
import { bar, card, intro, itemAddress, tag } from "./parts/widgets.js";

const AT_FIRST = 8;
const MOST_LEADERS = 24;
const ITEMS_SHOWN = 5;
const NOTICEABLE = 0.02;

export function themes(signal) {
  const [plot, legend] = [plotArea("chart", "The leading moments over time"), h("p.legend")];
  const timeline = card("What held attention", "the events that each leading moment explains", plot, legend);
  const moments = gallery("Moments", "What the public turns to for a while, whatever their interests.", (theme) =>
    colours.get(theme.items[0].item),
  );
  const interests = gallery("Interests", "What groups of users keep coming back to.", (theme) => colourOf(theme.index));
  const content = h("div.stack", timeline, moments.node, interests.node);
  let drawn, colours;

  function showTimeline(starts, leading) {
    colours = new Map(leading.map((theme, place) => [theme.items[0].item, colourOf(place)]));
    const trace = (theme, place) => {
      const options = { name: theme.items[0].label, hovertemplate: "%{fullData.name}: %{y}<extra></extra>" };
      // A moment's long tails would otherwise draw over one another along the axis.
      const shown = theme.curve.map((value, at) => (near(theme.curve, at) ? value : null));
      return curve(starts.map(dateOf), shown, colourOf(place), options);
    };
    timeline.hidden = !leading.length;
    timeChart(plot, leading.map(trace), { hovermode: "closest" });
    fill(
      legend,
      leading.map((theme, place) => legendEntry(colourOf(place), tag(theme.items[0].label))),
    );
  }

  function show(answer) {
    const [passing, lasting] = [answer.moments, answer.interests].map(largestFirst);
    if (!passing.length && !lasting.length) {
      return empty(
        "No themes yet",
        "They are fitted in the background once events have arrived, and appear here by themselves.",
      );
    }
    // Themes change only at a refit, and so many plots are slow to draw.
    if (drawn === JSON.stringify(answer)) return;
    drawn = JSON.stringify(answer);
    showTimeline(answer.starts, leadersInOrder(joinedByTopItem(passing)));
    moments.show(passing);
    interests.show(lasting);
  }

  const all = panel({ content, load: api.themes, show, rows: 8 });
  every(10, signal, all.poll);
  const lead = "Every post is explained by its author’s interests or by the moment. These are the ones found.";
  return { node: h("div.view", intro("Themes", lead), all.node), follow: all.refresh };
}

const largestFirst = (list) => list.filter((theme) => theme.items.length).sort((a, b) => b.share - a.share);

const peakOf = ({ curve: values }) => values.indexOf(Math.max(...values));
const near = (values, at) => Math.max(...values.slice(Math.max(0, at - 1), at + 2)) >= NOTICEABLE * Math.max(...values);

/** TCAM may split one occasion into several moments. On a timeline they read better as one. */
function joinedByTopItem(moments) {
  return [...Map.groupBy(moments, (theme) => theme.items[0].item).values()].map((alike) => ({
    items: alike[0].items,
    curve: alike[0].curve.map((_, at) => alike.reduce((sum, theme) => sum + theme.curve[at], 0)),
  }));
}

/** The moments that were ahead of all others at their peak, earliest first. */
function leadersInOrder(moments) {
  const leads = (theme, at) => moments.every((other) => other.curve[at] <= theme.curve[at]);
  const leaders = moments.filter((theme) => leads(theme, peakOf(theme))).slice(0, MOST_LEADERS);
  return leaders.sort((a, b) => peakOf(a) - peakOf(b));
}

function gallery(title, about, colourFor) {
  const grid = h("div.themes");
  const more = h("button.quiet", { onclick: showAll });
  const node = h("section.gallery", { "aria-label": title }, h("header", h("h2", title), h("p", about)), grid, more);
  let [all, limit] = [[], AT_FIRST];

  function showAll() {
    limit = Infinity;
    show(all);
  }

  function show(list) {
    all = list;
    node.hidden = !all.length;
    more.hidden = all.length <= limit;
    more.textContent = `Show all ${all.length}`;
    fill(
      grid,
      all.slice(0, limit).map((theme) => themeCard(theme, colourFor(theme) ?? COLOURS.at(-1))),
    );
  }
  return { node, show };
}

function themeCard({ items, share, curve: values }, colour) {
  const plot = plotArea("spark", "Weight over time");
  const row = ({ item, label, score }) =>
    h("li", h("a", { href: itemAddress(item) }, tag(label), bar(score / items[0].score)));
  const main = items.filter(({ score }) => score >= NOTICEABLE * items[0].score).slice(0, ITEMS_SHOWN);
  sparkline(plot, values, colour);
  const heading = h("header", h("h3", tag(items[0].label)), h("span", { title: "Share of events" }, percent(share, 1)));
  return h("article.card.theme", { "--colour": colour }, heading, plot, h("ol", main.map(row)));
}
