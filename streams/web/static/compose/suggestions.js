// The list for the draft as it stands: each item with its reason, to use or to dismiss.

import { fill, h, keyedList } from "../parts/dom.js";
import { empty, panel } from "../parts/panel.js";
import { tag } from "../parts/widgets.js";

const REASONS = {
  "used-before": "Used before",
  trending: "Trending",
  bursting: "Bursting",
  "follows-yours": "Often follows theirs",
  "matches-interests": "Matches interests",
  "matches-draft": "Matches the draft",
  "used-by-others": "Used by others",
};
const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

export function suggestionList({ request, recommend, onUse, onDismiss }) {
  const list = h("ol.suggestions", { "aria-label": "Suggestions", onkeydown });
  const note = h("p");
  const showRows = keyedList(list, (entry) => entry.item, row);
  const buttons = () => [...list.querySelectorAll(".use")];
  let shown = [];

  function row(entry) {
    const [name, reason, rank] = [h("span.name"), h("span.reason"), h("span.rank")];
    const use = h("button.use", { onclick: () => onUse(entry), "aria-keyshortcuts": "Delete" }, rank, name, reason);
    const dismiss = { onclick: () => dismissRow(entry, use), tabindex: -1, title: "Never suggest this (Delete)" };
    const node = h("li", use, h("button.dismiss.cross", { ...dismiss, "aria-label": `Dismiss ${entry.label}` }));
    function update(latest, index) {
      // Replacing the node under the pointer would swallow a click.
      if (name.firstChild?.title !== latest.label) fill(name, tag(latest.label));
      entry = latest;
      node.dataset.reason = entry.reason;
      rank.textContent = index + 1;
      reason.textContent = REASONS[entry.reason] ?? entry.reason;
      // The list is one stop for Tab; the arrow keys move within it.
      use.tabIndex = index ? -1 : 0;
    }
    return { node, update };
  }

  async function dismissRow(entry, button) {
    const place = buttons().indexOf(document.activeElement);
    await onDismiss(entry);
    if (place >= 0 && !button.isConnected) (buttons()[place] ?? buttons().at(-1))?.focus();
  }

  function onkeydown(event) {
    const place = buttons().indexOf(event.target);
    const next = place + STEPS[event.key];
    if (event.key === "Escape" || next < 0) node.dispatchEvent(new Event("leave"));
    else if (event.key in STEPS) buttons()[next]?.focus();
    else if (event.key === "Delete" || event.key === "Backspace") event.target.nextSibling?.click();
    else return;
    event.preventDefault();
  }

  async function load() {
    const asked = request();
    return { asked, ...(await recommend(asked)) };
  }

  function show({ asked, items, model, events, degraded }) {
    shown = items.map((entry) => entry.item);
    showRows(items);
    note.dataset.tone = degraded ? "wary" : "";
    if (degraded) fill(note, "trending, while this user’s worker recovers");
    else if (asked.prefix) fill(note, "that complete ", tag(asked.prefix));
    else fill(note, events ? `by ${model}` : "for someone new");
    if (items.length) return;
    if (asked.prefix)
      return empty("A brand-new tag", "No known tag begins so. Post it, and it is suggested from then on.");
    if (events) return empty("Nothing left to suggest", "Every known tag is in the draft, hidden or filtered out.");
    return empty("Nothing learned yet", [
      "Post something with a #hashtag, or stream a file with ",
      h("code", "terec send"),
      ".",
    ]);
  }

  const { node, refresh, poll } = panel({ content: list, load, show, rows: 5 });
  return {
    node,
    refresh,
    poll,
    heading: (...controls) => h("header", h("h2", "Suggestions"), note, ...controls),
    shown: () => shown,
    focus: () => buttons()[0]?.focus(),
  };
}
