// Shows the view that the address names, and keeps the header up to date.

import { compose } from "./compose/view.js";
import { health } from "./health.js";
import { onStatus, verdict } from "./parts/status.js";
import { themes } from "./themes.js";
import { trends } from "./trends/view.js";

// A view takes a signal that ends its polling, and returns its node and a way to follow the address.
const VIEWS = new Map(Object.entries({ compose, trends, themes, health }));

let current;

function route() {
  const [path, query] = location.hash.slice(2).split("?");
  const name = VIEWS.has(path) ? path : "compose";
  if (current?.name !== name) {
    current?.life.abort();
    const life = new AbortController();
    current = { name, life, ...VIEWS.get(name)(life.signal) };
    document.getElementById("view").replaceChildren(current.node);
    markTab(name);
  }
  current.follow?.(new URLSearchParams(query));
}

function markTab(name) {
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.hash === `#/${name}` ? "page" : null;
    if (tab.ariaCurrent) document.title = `${tab.textContent} · terec`;
  }
}

function switchScheme() {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = localStorage.scheme = dark ? "light" : "dark";
}

document.documentElement.style.colorScheme = localStorage.scheme ?? "";
document.getElementById("scheme").addEventListener("click", switchScheme);
onStatus((latest) => {
  const pulse = document.getElementById("pulse");
  const { tone, brief } = verdict(latest);
  pulse.dataset.tone = tone;
  pulse.textContent = brief;
});
addEventListener("hashchange", route);
route();
