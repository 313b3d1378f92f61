// The post being written. It lives in this text box only, and goes to the worker in request bodies.

import { fill, h } from "../parts/dom.js";
import { isHashtag, removable } from "../parts/widgets.js";

const TAG_AT_END = /(?<![\p{L}\p{M}\p{Nd}_])[#＃]([\p{L}\p{M}\p{Nd}_]{0,128})$/u;
const REST_OF_TAG = /^[\p{L}\p{M}\p{Nd}_]*/u;

export function draftBox({ onChange, onPost }) {
  const placeholder = "What’s happening? Type # to complete a tag.";
  const attributes = { "aria-label": "Your post", placeholder, rows: 2, dir: "auto", maxlength: 10_000 };
  const box = h("textarea", { ...attributes, oninput: changed, onkeydown, onkeyup: caretMoved, onclick: caretMoved });
  const button = h("button.primary", { onclick: post, disabled: "" }, "Post");
  const chips = h("div.chips");
  // Chosen items that cannot be written as hashtags.
  const attached = new Map();
  let completing = "";
  let posting = false;

  /** The text before and after the hashtag at the caret, and that hashtag so far. */
  function aroundTag() {
    const [before, after] = [box.value.slice(0, box.selectionEnd), box.value.slice(box.selectionEnd)];
    const found = TAG_AT_END.exec(before);
    if (!found) return { before: box.value, prefix: "", after: "" };
    return { before: before.slice(0, found.index), prefix: found[1], after: after.replace(REST_OF_TAG, "") };
  }

  function caretMoved() {
    if (aroundTag().prefix !== completing) changed();
  }

  function changed() {
    completing = aroundTag().prefix;
    showState();
    onChange();
  }

  function showState() {
    button.disabled = posting || !(box.value.trim() || attached.size);
    fill(
      chips,
      [...attached].map(([item, label]) => removable(label, "Remove", () => detach(item))),
    );
  }

  function detach(item) {
    attached.delete(item);
    changed();
    box.focus();
  }

  function onkeydown(event) {
    if (event.isComposing) return;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) post();
    else if (event.key === "ArrowDown" && box.selectionStart === box.value.length)
      node.dispatchEvent(new Event("leave"));
    else return;
    event.preventDefault();
  }

  async function post() {
    if (button.disabled) return;
    box.readOnly = button.disabled = posting = true;
    await onPost();
    box.readOnly = posting = false;
    showState();
  }

  function use({ item, label }) {
    const { before, after } = aroundTag();
    const written = isHashtag(label) ? `${before}${/\S$/.test(before) ? " " : ""}#${label} ` : before;
    if (!isHashtag(label)) attached.set(item, label);
    box.value = written + after.trimStart();
    box.setSelectionRange(written.length, written.length);
    // On a phone, focus would raise the keyboard over the list.
    if (matchMedia("(hover: hover)").matches) box.focus();
    changed();
  }

  function request() {
    const { before, prefix, after } = aroundTag();
    return { text: before + after, prefix, exclude: [...attached.keys()] };
  }

  /** An event has either its text's hashtags or its own items, so a post with both is two events. */
  function events(user, shown) {
    const text = box.value;
    const written = { user, text, shown };
    return attached.size ? [written, { user, text, items: [...attached.values()] }] : [written];
  }

  function clear() {
    box.value = completing = "";
    attached.clear();
  }

  const keys = h("p.keys", h("kbd", "↓"), "suggestions", h("kbd", "Ctrl"), h("kbd", "Enter"), "post");
  const node = h("div.draft", box, chips, h("div.actions", keys, button));
  return { node, use, request, events, clear, focus: () => box.focus() };
}
