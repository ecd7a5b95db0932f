// The switches. Python sends only those that the lesson has turned on.

import { button, figure, h } from "./dom.js";

export function toolbar({ controls, title, facts }, lab) {
  const { policy, numbers = [], users, compare, chats } = controls;
  const switches = {
    memory: "Memory: resend history",
    inject: `Saved facts (${facts?.saved.length})`,
    approval: "Ask me before saving a note",
  };
  const set = (name) => (value) => lab.does({ do: "set", name, value });
  const actions = [
    compare !== undefined &&
      button(".button", "Compare with off", set("compare")(!compare), { "aria-pressed": compare }),
    chats?.length > 1 &&
      h(
        "select.select",
        {
          "aria-label": "Open a chat",
          value: undefined,
          onchange: ({ target }) => lab.send({ do: "open_chat", chat: Number(target.value) }),
          key: chats.map((chat) => chat.id).join(),
        },
        chats.map((chat) => h("option", { value: String(chat.id), selected: chat.open ? "" : null }, chat.label)),
      ),
    chats && button(".button", "New chat", lab.does({ do: "new_chat" })),
  ];
  return h(
    ".toolbar",
    title && h(".title", title),
    users && segments("User", users, set("user")),
    Object.entries(switches).map(([name, label]) => name in controls && toggle(label, controls[name], set(name))),
    policy && segments("Policy", policy, set("policy")),
    numbers.map((number) => range(number, set(number.name))),
    actions.some(Boolean) && h(".actions", actions),
  );
}

function toggle(label, on, set) {
  return h(
    "button.switch",
    { type: "button", role: "switch", "aria-checked": on, onclick: set(!on), disabled: set(!on) ? null : "" },
    h("span.track", { "aria-hidden": true }, h("span.state", on ? "on" : "off"), h("span.knob")),
    label,
  );
}

function segments(label, options, set) {
  return h(
    ".segments",
    { role: "group", "aria-label": label, key: label },
    options.map((one) => button("", one.label, set(one.value), { "aria-pressed": one.on })),
  );
}

function range({ name, label, value, min, max, step }, set) {
  const oninput = ({ target }) => set(Number(target.value))?.();
  return h(
    "label.range",
    { key: name },
    label,
    h("input", { type: "range", min, max, step, value, oninput }),
    h("span.amount", { "aria-hidden": true }, figure(value)),
  );
}
