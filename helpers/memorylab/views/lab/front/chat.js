// The left pane: the chat as its user sees it.

import { cutLine } from "./cut.js";
import { button, h, marked, note } from "./dom.js";
import { pickByKeyboard, pickByMouse, pickable } from "./words.js";

export function chatPane(picture, lab) {
  const { turns, cut, readOnly } = picture;
  const picking = picture.followable && {
    onclick: (click) => click.detail < 2 && pickByMouse(click, lab),
    onkeydown: (press) => pickByKeyboard(press, lab),
    "aria-label": "The chat. Arrow keys move between its words, and Enter follows one.",
  };
  return h(
    ".pane.chat",
    h(".heading", picture.chatHeading, following(picture, lab)),
    h(
      ".log",
      { role: "group", tabindex: 0, "aria-label": "The chat", ...picking },
      cut && cutLine(cut, lab),
      turns.map((turn, index) => turnView(turn, index, picture, lab)),
      !turns.length && h(".empty", picture.empty),
    ),
    h(".notices", { role: "status" }, [picture.notice, lab.local.unheard].map((one) => one && note(one))),
    !readOnly && composer(picture, lab),
  );
}

function following({ word, given, followable, turns }, lab) {
  if (!word) return followable && turns.length > 0 && h("span.aside", "Click a word to follow it");
  return h(
    "span.aside",
    "Following ",
    h("mark", word),
    followable && turns.length > 0 && " · click any word",
    followable &&
      !given &&
      button(".icon", "×", lab.does({ do: "follow", word: "" }), { "aria-label": `Stop following ${word}` }),
  );
}

function turnView(turn, index, picture, lab) {
  return h(
    ".turn",
    { key: turn.id, style: `order:${2 * index}`, class: turn.picked && "ml-picked" },
    turn.bubbles.map((bubble) => message(bubble, turn, picture, lab)),
    turn.writing &&
      h(
        ".message.assistant",
        { key: "writing" },
        h(".bubble.writing", lab.stream().text),
        h(".caption", lab.stream().progress || turn.writing),
      ),
    turn.prompt && note(turn.prompt, lab),
  );
}

function message(bubble, turn, picture, lab) {
  const { role, text, dropped, caption } = bubble;
  const key = `${turn.id} ${role}`;
  if (lab.local.editing === key) return editor(bubble, turn, picture, lab);
  const draw = picture.followable ? pickable : undefined;
  const act = (label, action) =>
    button(".link", label, action, { "aria-label": `${label}: ${role}, turn ${turn.number}` });
  const tools = (bubble.actions ?? []).map(({ label, event }) => act(label, lab.does(event)));
  if (bubble.toEdit) tools.unshift(act("Edit", () => lab.show({ editing: key, focus: ".ml-editor textarea" })));
  return h(
    `.message.${["user", "tool"].includes(role) ? role : "assistant"}`,
    { key: role, class: dropped && "ml-dropped" },
    h("span.unseen", `${role}${dropped ? ", not sent" : ""}: `),
    h(".bubble", { dir: "auto", same: JSON.stringify(text) }, () => marked(text, draw).flat().filter(Boolean)),
    (caption || tools.length > 0) && h(".caption", caption, tools),
  );
}

function editor(bubble, turn, { suggestedEdit }, lab) {
  const close = () => lab.show({ editing: null, focus: ".ml-log" });
  const save = (text) => lab.send({ do: "edit", turn: turn.id, text }, close);
  const typed = () => lab.root.querySelector(".ml-editor textarea").value;
  const onkeydown = (press) => (press.key === "Escape" ? close() : onEnter(press, () => save(typed())));
  return h(
    ".editor",
    h("textarea.input", { "aria-label": "Rewrite this reply", rows: 2, value: bubble.toEdit, onkeydown }),
    h(
      ".row",
      button(".button.main", "Save", () => save(typed())),
      button(".button", "Cancel", close),
      suggestedEdit && button(".chip", suggestedEdit, () => save(suggestedEdit)),
    ),
  );
}

export function onEnter(press, action) {
  if (press.key !== "Enter" || press.shiftKey || press.isComposing) return;
  if (press.keyCode === 229) return; // Safari's only sign that this Enter confirms a word in an input method
  press.preventDefault();
  action();
}

function composer({ suggestions, busy, draft }, lab) {
  const box = () => lab.root.querySelector(".ml-composer textarea");
  const submit = () => {
    const text = box().value;
    if (lab.local.sending === text && lab.waiting()) return;
    lab.local.sending = text;
    clearTimeout(lab.local.typing);
    // The text leaves the box only once Python has it.
    lab.send({ do: "say", text }, () => {
      if (box().value.startsWith(text)) box().value = box().value.slice(text.length);
      Object.assign(lab.local, { warm: false, sending: null });
    });
  };
  const oninput = () => {
    clearTimeout(lab.local.typing);
    lab.local.typing = setTimeout(() => lab.tell({ do: "type", text: box().value }), lab.local.warm ? 600 : 0);
    lab.local.warm = true;
  };
  if (lab.local.draft?.given !== draft.given) lab.local.draft = draft;
  return h(
    ".composer",
    suggestions.length > 0 &&
      h(
        ".row",
        { role: "group", "aria-label": "Suggested messages" },
        suggestions.map(({ text, recorded, aside, event = { do: "say", text } }) => {
          const tags = [aside, recorded && "recorded"].filter(Boolean).join(" · ");
          return button(".chip", [text, tags && h("span.tag", tags)], lab.does(event));
        }),
      ),
    h(
      ".entry",
      h("textarea.input", {
        key: draft.given,
        rows: 1,
        dir: "auto",
        "aria-label": "Your message",
        placeholder: suggestions.length ? "Or type your own…" : "Type a message…",
        value: lab.local.draft.text,
        oninput,
        onkeydown: (press) => onEnter(press, submit),
      }),
      busy && button(".button", "■ Stop", lab.does({ do: "stop" }), { key: "stop", "aria-label": "Stop" }),
      button(".button.main", "Send", submit),
    ),
  );
}
