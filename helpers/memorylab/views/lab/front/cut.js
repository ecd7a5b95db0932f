// The cut line. It moves by its CSS `order`, not in the document, so it keeps the focus and the pointer.

import { h } from "./dom.js";

export function cutLine(cut, lab) {
  const place = { style: `order:${2 * cut.before - 1}` };
  if (!cut.movable) return h(".cut", place, h("span.handle", cut.label));
  const move = (keep) => lab.send({ do: "cut", keep });
  const onkeydown = (press) => {
    const step = { ArrowUp: 1, ArrowRight: 1, ArrowDown: -1, ArrowLeft: -1, End: 1e6, Home: -1e6 }[press.key];
    if (!step) return;
    press.preventDefault();
    // Keys can come faster than Python answers, so count from the last one asked for.
    const from = lab.waiting() ? (lab.local.keep ?? cut.keep) : cut.keep;
    lab.local.keep = Math.max(0, Math.min(cut.slots.length - 1, from + step));
    lab.local.reveal = ".ml-cut";
    move(lab.local.keep);
  };
  const onpointerdown = ({ currentTarget: line, pointerId }) => {
    line.setPointerCapture(pointerId);
    lab.local.keep = cut.keep;
  };
  const onpointermove = ({ currentTarget: line, pointerId, clientY }) => {
    if (!line.hasPointerCapture(pointerId)) return;
    const log = line.parentElement;
    const { top, bottom } = log.getBoundingClientRect();
    log.scrollTop += Math.min(0, clientY - top - 16) + Math.max(0, clientY - bottom + 16);
    const turns = log.querySelectorAll(".ml-turn");
    const distances = cut.slots.map((slot) => {
      const edge = turns[slot]?.getBoundingClientRect().top ?? turns[slot - 1].getBoundingClientRect().bottom;
      return Math.abs(edge - clientY - (slot === cut.before ? line.offsetHeight / 2 : 0));
    });
    const keep = distances.indexOf(Math.min(...distances));
    if (keep !== lab.local.keep) move((lab.local.keep = keep));
  };
  const slider = {
    role: "slider",
    tabindex: 0,
    "aria-label": "Cut line: exchanges kept",
    "aria-orientation": "vertical",
    "aria-valuemin": 0,
    "aria-valuemax": cut.slots.length - 1,
    "aria-valuenow": cut.keep,
    "aria-valuetext": cut.label,
  };
  return h(
    ".cut.movable",
    { ...place, ...slider, onkeydown, onpointerdown, onpointermove },
    h("span.handle", `↕ ${cut.label}`),
  );
}
