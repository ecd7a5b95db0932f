// Draws a picture of the lab, and reports what the learner does. It decides nothing.

import { chartPane } from "./chart.js";
import { chatPane } from "./chat.js";
import { button, h, patch } from "./dom.js";
import { factsPane } from "./facts.js";
import { holdKeys } from "./keys.js";
import { productPane } from "./product.js";
import { requestPane } from "./request.js";
import { toolbar } from "./toolbar.js";

const PATIENCE_MS = 2000;
const UNHEARD = {
  kind: "plain",
  title: "Waiting for Python.",
  text: "If a cell is running, your click is next. If the kernel has restarted, run this cell again.",
};

// `host` has picture(), stream() and send(event), and offers(event) if some lead nowhere.
// Returns the function that redraws.
export function mountLab(root, host) {
  const view = Math.random().toString(36).slice(2);
  const awaited = new Map();
  let count = 0;
  let shown = {};
  const lab = {
    root,
    local: {}, // what only this view knows: an open editor, a drag, where the focus goes next
    stream: host.stream,
    waiting: () => awaited.size > 0,
    tell: host.send,
    send(event, whenDone) {
      const id = `${view} ${++count}`;
      const timer = setTimeout(() => lab.show({ unheard: UNHEARD }), PATIENCE_MS);
      awaited.set(id, { timer, whenDone });
      host.send({ ...event, id });
    },
    does: (event) => ((host.offers?.(event) ?? true) ? () => lab.send(event) : null),
    show(changes) {
      Object.assign(lab.local, changes);
      draw();
    },
  };

  function draw() {
    const picture = host.picture();
    for (const [id, done] of Object.entries(picture.heard ?? {})) {
      const { timer, whenDone } = awaited.get(id) ?? {};
      if (!awaited.delete(id)) continue;
      clearTimeout(timer);
      lab.local.unheard = null;
      if (done) whenDone?.();
    }
    const focused = root.contains(document.activeElement);
    const scrollers = () => [...root.querySelectorAll(".ml-log, .ml-blocks")];
    const scrolledUp = scrollers().filter((one) => one.scrollHeight - one.scrollTop - one.clientHeight > 30);
    patch(root, [labView(picture, lab)]);

    const now = { last: picture.turns.at(-1)?.id, picked: picture.chart?.bars.find((bar) => bar.picked)?.id };
    const grown = now.last !== shown.last && !picture.readOnly;
    const dragging = root.querySelector(".ml-cut:active");
    for (const one of scrollers()) {
      if ((grown || !scrolledUp.includes(one)) && !one.contains(dragging)) one.scrollTop = one.scrollHeight;
    }
    if (now.picked !== shown.picked) [".ml-picked", ".ml-bar[aria-pressed=true]"].forEach(reveal);
    if (lab.local.reveal) reveal(lab.local.reveal);
    if (lab.local.focus) root.querySelector(lab.local.focus)?.focus();
    // The button that was pressed has gone, and the keyboard must not fall out of the lab with it.
    if (focused && !root.contains(document.activeElement)) root.querySelector(".ml-log").focus({ preventScroll: true });
    shown = now;
    lab.local.focus = null;
    if (!lab.waiting()) lab.local.reveal = null;
  }

  // Unlike scrollIntoView, this leaves the notebook where it is.
  function reveal(selector) {
    const element = root.querySelector(selector);
    if (!element) return;
    const [inner, outer] = [element, element.parentElement].map((one) => one.getBoundingClientRect());
    element.parentElement.scrollBy(
      Math.min(0, inner.left - outer.left) + Math.max(0, inner.right - outer.right),
      Math.min(0, inner.top - outer.top) + Math.max(0, inner.bottom - outer.bottom),
    );
  }

  holdKeys(root);
  draw();
  // A notebook attaches an output after it is drawn, and only then is there anything to scroll.
  const attached = new ResizeObserver(() => {
    if (!root.offsetHeight) return;
    attached.disconnect();
    shown = {};
    draw();
  });
  attached.observe(root);
  return draw;
}

function labView(picture, lab) {
  const { readOnly, footer, findings = [] } = picture;
  return h(
    ".lab",
    {
      role: "group",
      "aria-label": picture.title || "Chat lab",
      class: picture.requests.length > 1 && "ml-comparing",
    },
    (picture.title || Object.keys(picture.controls).length > 0) && toolbar(picture, lab),
    picture.product && productPane(picture.product, lab),
    h(".panes", chatPane(picture, lab), requestPane(picture, lab)),
    picture.facts && factsPane(picture, lab),
    picture.chart?.bars.length > 0 && chartPane(picture, lab),
    findings.length > 0 &&
      h(
        ".pane.findings",
        h(".heading", "Problems"),
        findings.map(({ text, turn, label }) =>
          h(".note.bad", button(".link", label, lab.does({ do: "pick", turn })), " ", text),
        ),
      ),
    h(".footer", h("span", footer), !readOnly && button(".link", "Start over", lab.does({ do: "start_over" }))),
  );
}
