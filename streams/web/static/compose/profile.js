// What has been learned of the author: their λ, interests and history.

import { api } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { percent, plural } from "../parts/format.js";
import { empty, panel } from "../parts/panel.js";
import { colourOf } from "../parts/plots.js";
import { bar, card, itemLink, removable, tag } from "../parts/widgets.js";

const MOST_INTERESTS = 3;
const HISTORY_AT_FIRST = 9;

export function profileCard({ author, onUnhide, onForget }) {
  const content = h("div.profile");
  const count = h("span");
  let limit = HISTORY_AT_FIRST;
  let before;

  function showWholeHistory() {
    limit = Infinity;
    show(before);
  }

  function history(user) {
    const counts = new Map(before?.user === user.user ? before.history.map((one) => [one.item, one.count]) : []);
    const chips = user.history.slice(0, limit).map((used) => {
      const chip = itemLink(used, used.count > 1 && h("small", `×${used.count}`));
      chip.classList.toggle("changed", before?.user === user.user && counts.get(used.item) !== used.count);
      return chip;
    });
    const rest = user.history.length - chips.length;
    const more = rest > 0 && h("button.chip.muted", { onclick: showWholeHistory, "data-key": "more" }, `${rest} more`);
    return part("History", "newest first", h("div.chips.history", chips, more));
  }

  function show(user) {
    count.textContent = user ? plural(user.events, "event") : "";
    if (user) {
      const hidden = user.hidden.map((entry) => removable(entry.label, "Unhide", () => onUnhide(entry)));
      fill(
        content,
        mixture(user.own_interest),
        user.interests.length > 0 && part("Interests", "", user.interests.slice(0, MOST_INTERESTS).map(interest)),
        user.history.length > 0 && history(user),
        hidden.length > 0 && part("Dismissed", "", h("div.chips", hidden)),
        h("button.link", { onclick: onForget, "data-key": "forget" }, "Forget this user"),
      );
    }
    before = user;
    if (!user)
      return empty("Someone new", "They are offered what is trending. Post once, and the list becomes theirs.");
  }

  const profile = panel({ content, load: () => api.user(author.name), show, rows: 6 });
  const hides = (user, item) => before?.user === user && before.hidden.some((entry) => entry.item === item);
  return { ...profile, hides, node: card("What it knows", count, profile.node) };
}

const part = (title, note, ...children) => h("div", h("h3", title, h("small", note)), ...children);

function mixture(lambda) {
  const title = "What moves them";
  if (lambda === null) return part(title, "", h("p.muted", "Their λ and interests appear once themes are fitted."));
  const side = (share, name) => h("span", h("b", percent(share)), ` ${name}`);
  const sides = h("p.sides", side(lambda, "own interests"), side(1 - lambda, "the moment"));
  return part(title, `λ = ${lambda.toFixed(2)}`, h("div.mixture", { "--share": lambda }), sides);
}

function interest({ theme, weight, labels }) {
  const names = h("p", labels.slice(0, 3).map(tag));
  return h("div.interest", { "--colour": colourOf(theme) }, names, h("b", percent(weight)), bar(weight));
}
