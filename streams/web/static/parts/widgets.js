// The small pieces that every view is made of.

import { h } from "./dom.js";

/** Whether `#label` in a text is read back as this very item. Film titles, say, are not. */
export const isHashtag = (label) => /^[\p{Nd}_]*\p{L}[\p{L}\p{M}\p{Nd}_]*$/u.test(label);

/** An item's label, isolated so that right-to-left text cannot disturb what is around it. */
export const tag = (label) => h("bdi.tag", { title: label }, isHashtag(label) && h("span.hash", "#"), label);

export const itemAddress = (item) => `#/trends?${new URLSearchParams({ item })}`;

export function itemLink({ item, label }, ...more) {
  return h("a.chip", { href: itemAddress(item), "data-key": `item ${item}` }, tag(label), ...more);
}

/** A chip that removes itself, or undoes what it stands for. */
export function removable(label, verb, onclick) {
  const attributes = { onclick, "aria-label": `${verb} ${label}`, "data-key": `${verb} ${label}` };
  return h("button.chip", attributes, tag(label), h("span.cross", { title: verb }));
}

export function card(title, note, ...children) {
  return h("section.card", { "aria-label": title }, h("header", h("h2", title), h("p", note)), ...children);
}

export const intro = (title, text, ...more) => h("header.intro", h("div", h("h1", title), h("p", text)), ...more);
export const bar = (share) => h("div.bar", { "--share": share });
export const figure = (name, value, note) => h("div.figure", h("dt", name), h("dd", value, note && h("small", note)));

export function toast(message, { tone = "good", undo } = {}) {
  function onclick() {
    node.remove();
    undo();
  }
  const node = h("div.toast", { "data-tone": tone }, h("span", message), undo && h("button", { onclick }, "Undo"));
  document.getElementById("toasts").replaceChildren(node);
  setTimeout(() => node.remove(), 6000);
}

/** Resolves to whether the user went ahead. */
export function confirmed(question, consequence, verb) {
  const choice = (kind, label) => h(`button.${kind}`, { onclick: () => dialog.close(label) }, label);
  const choices = h("div.actions", choice("quiet", "Cancel"), choice("danger", verb));
  const dialog = h("dialog.card", h("h2", question), h("p", consequence), choices);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === verb);
    });
  });
}
