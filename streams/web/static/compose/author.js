// Who is posting: a user from the stream, or any name that is typed.

import { api } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";

const GUEST = "guest";
const PAUSE_MS = 200;

export function authorPicker(onChange) {
  const avatar = h("span.avatar", { "aria-hidden": "true" });
  const known = h("datalist", { id: "known-users" });
  const attributes = { list: "known-users", dir: "auto", maxlength: 128, placeholder: GUEST, spellcheck: "false" };
  const input = h("input", { ...attributes, autocomplete: "off", autocapitalize: "off", oninput: typed });
  const shuffle = h("button.quiet", { onclick: async () => choose(await someoneActive()) }, "Someone else");
  let pause;

  const name = () => input.value || GUEST;

  function typed() {
    clearTimeout(pause);
    pause = setTimeout(() => choose(input.value), PAUSE_MS);
  }

  function choose(user) {
    input.value = sessionStorage.user = user;
    const characters = [...name()];
    avatar.textContent = characters[0].toUpperCase();
    avatar.style.setProperty(
      "--hue",
      characters.reduce((hue, one) => (hue * 31 + one.codePointAt(0)) % 360, 0),
    );
    onChange();
  }

  async function activeUsers() {
    const { users } = await api.users().catch(() => ({ users: [] }));
    fill(
      known,
      users.map((value) => h("option", { value })),
    );
    return users;
  }

  async function someoneActive() {
    const others = (await activeUsers()).filter((user) => user !== input.value);
    return others[Math.floor(Math.random() * others.length)] ?? input.value;
  }

  return {
    node: h("div.author", avatar, h("label", h("span", "Posting as"), input), known, shuffle),
    get name() {
      return name();
    },
    async start(asked) {
      const before = input.value;
      const users = await activeUsers();
      if (input.value === before) choose(asked || sessionStorage.user || users[0] || "");
    },
  };
}
