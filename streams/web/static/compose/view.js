// Compose: write a post as any user, and watch their suggestions follow it.

import { api } from "../parts/api.js";
import { h } from "../parts/dom.js";
import { every } from "../parts/panel.js";
import { confirmed, intro, tag } from "../parts/widgets.js";
import { write } from "../parts/writing.js";
import { authorPicker } from "./author.js";
import { draftBox } from "./draft.js";
import { modelColumns } from "./models.js";
import { profileCard } from "./profile.js";
import { suggestionList } from "./suggestions.js";

const PAUSE_MS = 250;

export function compose(signal) {
  const author = authorPicker(refreshAll);
  const draft = draftBox({ onChange: followDraft, onPost: post });
  const onlyNew = h("input", { type: "checkbox", role: "switch", onchange: followDraft });
  const request = () => ({ user: author.name, new: onlyNew.checked, ...draft.request() });
  const suggestions = suggestionList({ request, recommend, onUse: draft.use, onDismiss: hide });
  const models = modelColumns(request, recommend);
  const profile = profileCard({ author, onUnhide: unhide, onForget: forget });
  const panels = [suggestions, models, profile];
  let pause;

  async function recommend(asked) {
    const list = await api.recommend(asked);
    // Only the user's own worker knows what they have dismissed, and a degraded list comes from another.
    if (list.degraded) list.items = list.items.filter(({ item }) => !profile.hides(asked.user, item));
    return list;
  }

  function followDraft() {
    suggestions.refresh();
    clearTimeout(pause);
    pause = setTimeout(models.refresh, PAUSE_MS);
  }

  function refreshAll() {
    return Promise.all(panels.map((part) => part.refresh()));
  }

  async function post() {
    const events = draft.events(author.name, suggestions.shown());
    if (await write(events, "Posted, and learned already.")) {
      draft.clear();
      await refreshAll();
    }
  }

  async function hide(entry) {
    const user = author.name;
    const message = [tag(entry.label), " will not be suggested again."];
    await write({ user, action: "hide", item: entry.item }, message, () => unhide(entry, user));
    await refreshAll();
  }

  async function unhide({ item, label }, user = author.name) {
    await write({ user, action: "unhide", item }, [tag(label), " can be suggested again."]);
    await refreshAll();
  }

  async function forget() {
    const user = author.name;
    const consequence = "Their history, interests and published list are removed. This cannot be undone.";
    if (!(await confirmed(["Forget ", h("bdi", user), "?"], consequence, "Forget"))) return;
    await write({ user, action: "forget" }, [h("bdi", user), " is forgotten."]);
    await refreshAll();
  }

  const composer = h(
    "section.card.composer",
    { "aria-label": "Write a post" },
    author.node,
    draft.node,
    suggestions.heading(h("label.switch", onlyNew, "Only new to them")),
    suggestions.node,
  );
  draft.node.addEventListener("leave", suggestions.focus);
  suggestions.node.addEventListener("leave", draft.focus);
  every(5, signal, () => {
    // Nothing moves under a pointer that may be about to click.
    if (!node.querySelector(".panel:hover, .panel:focus-within")) panels.forEach((part) => part.poll());
  });

  const lead = "Suggestions follow each word, and every post changes the next list.";
  const node = h("div.view", intro("Write a post", lead), h("div.compose", composer, profile.node, models.node));
  return { node, follow: (parameters) => author.start(parameters.get("user")) };
}
