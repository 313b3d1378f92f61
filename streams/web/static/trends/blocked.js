// The items that are blocked for everyone. The card is there only while there are some.

import { api } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { card, removable, tag } from "../parts/widgets.js";
import { write } from "../parts/writing.js";

export const unblock = (item) => write({ action: "unblock", item }, [tag(item), " can be suggested again."]);

export function blockedCard(onChange) {
  const chips = h("div.chips");
  const node = card("Blocked", "in nobody’s list", chips);
  node.hidden = true;

  async function refresh() {
    // The lists above it already say so when the worker does not answer.
    const { items } = await api.blocked().catch(() => ({ items: [] }));
    node.hidden = !items.length;
    fill(
      chips,
      items.map((item) => removable(item, "Unblock", () => unblock(item).then(onChange))),
    );
  }

  return { node, refresh };
}
