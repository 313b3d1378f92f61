// Building nodes. Strings always become text nodes: nothing on this page parses HTML.

/** `h("button.primary", { onclick }, "Post")`. Children that are null or false are left out. */
export function h(selector, ...children) {
  const [name, ...classes] = selector.split(".");
  const node = document.createElement(name);
  node.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (key.startsWith("--")) node.style.setProperty(key, value);
    else if (present(value)) node.setAttribute(key, value);
  }
  node.append(...children.flat().filter(present));
  return node;
}

/** Replace a node's children. The focus passes to the new child with the same `data-key`. */
export function fill(node, ...children) {
  const key = node.contains(document.activeElement) && document.activeElement.dataset.key;
  node.replaceChildren(...children.flat().filter(present));
  if (key) node.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/**
 * A list whose rows outlive updates, so that they keep their focus and plots and glide to new places.
 * `makeRow(entry)` returns `{ node, update(entry, index) }`.
 */
export function keyedList(node, keyOf, makeRow) {
  let rows = new Map();
  return (entries) => {
    const focused = node.contains(document.activeElement) && document.activeElement;
    const places = new Map([...node.children].map((child) => [child, placeOf(child)]));
    rows = new Map(entries.map((entry) => [keyOf(entry), rows.get(keyOf(entry)) ?? makeRow(entry)]));
    const nodes = [...rows.values()].map((row) => row.node);
    if (nodes.length !== places.size || nodes.some((child, index) => child !== node.children[index])) {
      node.replaceChildren(...nodes);
      if (focused) focused.focus({ preventScroll: true });
    }
    entries.forEach((entry, index) => rows.get(keyOf(entry)).update(entry, index));
    if (places.size) nodes.forEach((child) => glide(child, places.get(child)));
  };
}

const present = (value) => value !== null && value !== undefined && value !== false;
const placeOf = (node) => ({ x: node.offsetLeft, y: node.offsetTop });

function glide(node, from) {
  if (matchMedia("(prefers-reduced-motion)").matches) return;
  const to = placeOf(node);
  if (from?.x === to.x && from?.y === to.y) return;
  const start = from ? { translate: `${from.x - to.x}px ${from.y - to.y}px` } : { opacity: 0, scale: 0.94 };
  node.animate([{ ...start, offset: 0 }], { duration: 280, easing: "cubic-bezier(.2, .8, .2, 1)" });
}
