// The saved facts: a file beside the chat, and the model's proposals for it.

import { onEnter } from "./chat.js";
import { button, h, marked } from "./dom.js";

export function factsPane({ facts }, lab) {
  const box = () => lab.root.querySelector(".ml-facts input");
  const add = () => lab.send({ do: "add_fact", text: box().value }, () => (box().value = ""));
  const listed = (selector, list, lead, actions) =>
    list?.map(({ whole, text, replaces }) =>
      h(
        selector,
        { key: lead + whole },
        h("span", lead && h("span.aside", lead), marked(text), replaces && h("span.aside", replaces)),
        Object.entries(actions).map(([label, action]) =>
          button(".link", label, lab.does({ do: action, fact: whole }), { "aria-label": `${label} ${whole}` }),
        ),
      ),
    );
  return h(
    ".pane.facts",
    h(".heading", facts.heading, h("span.aside", facts.file)),
    h(
      ".row",
      listed(".fact", facts.saved, "", { Delete: "delete_fact" }),
      listed(".fact.proposed", facts.proposed, "The model proposes ", { Approve: "approve", Reject: "reject" }),
      listed(".fact.proposed", facts.deleted, "Deleted: ", { Undo: "restore" }),
      facts.aside && h("span.aside", facts.aside),
      h(
        ".entry",
        facts.suggested && button(".chip", `+ ${facts.suggested}`, lab.does({ do: "add_fact", text: facts.suggested })),
        h("input.input", {
          "aria-label": "New fact, as key: value",
          placeholder: "key: value",
          onkeydown: (press) => onEnter(press, add),
        }),
        button(".button", "Add fact", add),
      ),
    ),
  );
}
