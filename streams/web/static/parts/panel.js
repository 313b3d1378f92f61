// A part of the page that loads: a skeleton first, then its content, or why there is none.

import { fill, h } from "./dom.js";

/** What a panel's `show` returns when there is nothing to show. */
export const empty = (title, advice) => h("div.notice", h("strong", title), h("p", advice));

/**
 * `load()` fetches, and `show(answer)` updates `content` or returns an `empty(...)`.
 * Of overlapping loads only the last is shown, so a slow answer never replaces a newer one.
 */
export function panel({ content, load, show, rows = 4 }) {
  const bones = Array.from({ length: rows }, () => h("i"));
  const notice = h("div", h("div.skeleton", { role: "img", "aria-label": "Loading" }, bones));
  const node = h("div.panel", notice, content);
  let newest = 0;
  let pending = false;
  content.hidden = true;

  function replaceWith(message) {
    content.hidden = Boolean(message);
    if (message?.textContent !== notice.textContent) fill(notice, message);
  }

  async function refresh() {
    const mine = ++newest;
    node.ariaBusy = pending = true;
    const [outcome] = await Promise.allSettled([load()]);
    if (mine !== newest) return;
    node.ariaBusy = pending = false;
    if (outcome.status === "rejected") return replaceWith(failure(outcome.reason, refresh));
    // Plots take their size from their place, so it has to be laid out first.
    content.hidden = false;
    replaceWith(show(outcome.value));
  }

  return { node, refresh, poll: () => pending || refresh() };
}

export function failure(error, retry) {
  const again = retry && h("button.quiet", { onclick: retry }, "Try again");
  return h("div.notice.failed", { role: "alert" }, h("strong", "Could not load this"), h("p", error.message), again);
}

/** Call `step` every so often while the tab is visible, until the signal ends it. */
export function every(seconds, signal, step) {
  const timer = setInterval(() => document.hidden || step(), 1000 * seconds);
  signal.addEventListener("abort", () => clearInterval(timer));
}
