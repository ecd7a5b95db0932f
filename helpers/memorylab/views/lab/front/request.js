// The right pane: all that the model reads, and whether the followed word is in it.

import { button, figure, h, marked, note } from "./dom.js";

export const KINDS = { system: "system prompt", injected: "injected", resent: "resent", new: "new" };

export function requestPane({ requests, requestHeading, held, python, back }, lab) {
  return h(
    ".pane.request",
    h(".heading", requestHeading, back && button(".link", "Back to now", lab.does({ do: "pick", turn: null }))),
    held && h(".held", h("span.query", { "aria-hidden": true }, "?"), held),
    h(".columns", requests.map((request) => requestView(request, requests.length > 1, lab))),
    requests.length === 1 && requests[0].json && fold("Raw JSON", requests[0].json),
    python && fold("The Python that does this", python),
  );
}

function requestView(request, compared, lab) {
  const { title, blocks, reply, verdicts } = request;
  return h(
    ".column",
    compared && h(".subheading", title),
    gauge(request),
    h(".blocks", { role: "group", tabindex: 0, "aria-label": `Request: ${title}` }, blocks.map(blockView)),
    compared &&
      h(
        ".message.assistant",
        { class: !reply && "ml-dropped" },
        h(".bubble", { dir: "auto" }, reply ? marked(reply.text) : "No reply to this request yet."),
        reply && h(".caption", reply.caption),
      ),
    h(".verdicts", { role: "status" }, verdicts.map((verdict) => note(verdict, lab))),
  );
}

function gauge({ parts, total, window: limit, about }) {
  const scale = Math.max(total, limit ?? 0, 1);
  const over = limit && total > limit;
  const amount = `${about ? "about " : ""}${figure(total)}${limit ? ` of ${figure(limit)}` : ""} tokens`;
  return h(
    ".gauge",
    { class: over && "ml-over" },
    h(
      ".scale",
      h("span", limit ? "Context window" : "The whole request"),
      h("b", over ? `${amount}: ${figure(total - limit)} too many` : amount),
    ),
    h(
      ".meter",
      { "aria-hidden": true },
      Object.keys(KINDS).map((kind) => h(`.fill.${kind}`, { style: `width:${(100 * parts[kind]) / scale}%` })),
      over && h(".spill", { style: `left:${(100 * limit) / scale}%` }),
    ),
  );
}

function blockView({ kind, label, text, tokens }) {
  return h(`.block.${kind}`, { same: JSON.stringify([label, text, tokens]) }, () => [
    h(".label", h("span", label), tokens > 0 && h("span", figure(tokens), h("span.unseen", " tokens"))),
    h(".text", { dir: "auto" }, marked(text)),
  ]);
}

const fold = (title, code) => h("details.fold", { key: title }, h("summary", title), h("pre", { tabindex: 0 }, code));
