// The imitation product: its buttons, its three stores, and the puzzle's goal.

import { button, buttonsFor, h, note } from "./dom.js";

export function productPane({ buttons, stores, notes }, lab) {
  const textView = ({ text, opens, open, folded }) => {
    if (opens) return button(".opens", text, lab.does(opens), { dir: "auto", title: text, "aria-current": open });
    const plain = h("span", { dir: "auto" }, text);
    return folded ? h("details.fold", h("summary", "Read it"), plain) : plain;
  };
  const itemView = (item) => {
    const { label, event } = item.removal;
    const name = `${label}: ${item.folded ? "the profile" : item.text}`;
    return h(
      ".kept",
      { key: JSON.stringify(event), class: item.open && "ml-open" },
      textView(item),
      button(".link", label, lab.does(event), { "aria-label": name }),
    );
  };
  return h(
    ".pane.product",
    h(
      ".row",
      h(".goal", { role: "status" }, notes.map((one) => note(one, lab))),
      buttonsFor(buttons, lab),
    ),
    h(
      ".stores",
      stores.map(({ heading, aside, items }) =>
        h(
          ".store",
          { role: "group", "aria-label": heading },
          h(".heading", heading, h("span.aside", aside)),
          items.length ? items.map(itemView) : h("span.aside", "Empty"),
        ),
      ),
    ),
  );
}
