// Picking a word to follow: click it, select a phrase, or walk to it with the arrow keys.

import { h } from "./dom.js";

const SEGMENTER = new Intl.Segmenter(undefined, { granularity: "word" });

export const pickable = (text) =>
  [...SEGMENTER.segment(text)].map((one) => (one.isWordLike ? h("span.word", one.segment) : one.segment));

export function pickByMouse({ target }, lab) {
  const bubble = target.closest(".ml-bubble");
  if (!bubble) return;
  const selection = getSelection();
  const phrase = bubble.contains(selection.anchorNode) && bubble.contains(selection.focusNode) && `${selection}`;
  const word = phrase || target.closest(".ml-word")?.textContent;
  if (word) lab.send({ do: "follow", word });
}

export function pickByKeyboard(press, lab) {
  const { target, currentTarget: log, key } = press;
  const onWord = target.matches(".ml-word");
  if (!onWord && target !== log) return;
  if (onWord && (key === "Enter" || key === " ")) {
    press.preventDefault();
    lab.send({ do: "follow", word: target.textContent });
    log.focus();
    return;
  }
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[key];
  if (!step) return;
  press.preventDefault();
  const byMessage = key === "ArrowUp" || key === "ArrowDown";
  const stops = [...log.querySelectorAll(byMessage ? ".ml-bubble:has(.ml-word)" : ".ml-word")];
  const here = stops.findIndex((stop) => stop.contains(target));
  const stop = here < 0 ? stops.at(step < 0 ? -1 : 0) : stops[here + step];
  const word = byMessage ? stop?.querySelector(".ml-word") : stop;
  if (!word) return;
  word.tabIndex = -1;
  word.focus();
}
