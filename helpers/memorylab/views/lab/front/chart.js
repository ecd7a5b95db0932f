// Input tokens per turn. Each bar is a button that shows its request.

import { button, figure, h } from "./dom.js";
import { KINDS } from "./request.js";

export function chartPane({ chart, word }, lab) {
  const { bars, unit } = chart;
  const tallest = Math.max(1, ...bars.map((bar) => Math.max(bar.total, bar.everything ?? 0)));
  const height = (tokens) => `height:${(100 * tokens) / tallest}%`;
  const onkeydown = (press) => {
    const sibling = { ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" }[press.key];
    if (!sibling) return;
    press.preventDefault();
    press.target[sibling]?.focus();
    press.target[sibling]?.click();
  };
  const barView = (bar) => {
    const { id, number, parts, total, everything, sent, picked, unsent } = bar;
    const props = {
      key: id,
      class: unsent && "ml-unsent",
      tabindex: picked ? 0 : -1,
      "aria-pressed": picked,
      same: JSON.stringify([bar, tallest, word]),
    };
    const contents = () => [
      h(
        "span.plot",
        h(
          "span.total",
          { style: `bottom:${(100 * Math.max(total, everything ?? 0)) / tallest}%` },
          figure(total),
          h("span.unseen", ` tokens${unsent ? " if sent" : ""}, `),
        ),
        everything > total && h("span.ghost", { style: height(everything) }),
        h(
          "span.stack",
          { style: height(total) },
          Object.keys(KINDS).map((kind) => h(`span.fill.${kind}`, { style: `flex:${parts[kind]} 0 0` })),
        ),
      ),
      h("span.number", h("span.roomy", `${unit} `), number),
      h(
        `span.sent.${sent ? "yes" : "no"}`,
        sent !== null && [
          h("span.unseen", `. Is ${word} in it? `),
          sent ? "✓" : "✗",
          h("span.roomy", sent ? " yes" : " no"),
        ],
      ),
    ];
    return button(".bar", contents, lab.does({ do: "pick", turn: id }), props);
  };
  const key = (kind, label) => h("span.key", h(`span.swatch.${kind}`), label);
  return h(
    ".pane.chart",
    { class: bars.length > 12 && "ml-crowded" },
    h(".heading", `Input tokens per ${unit}`, h("span.aside", chart.summary)),
    h(".bars", { role: "group", "aria-label": `Pick a ${unit} to see its request`, onkeydown }, bars.map(barView)),
    h(
      ".legend",
      Object.entries(KINDS).map(([kind, label]) => bars.some((bar) => bar.parts[kind]) && key(kind, label)),
      bars.some((bar) => bar.everything > bar.total) && key("outline", "if everything were resent"),
      bars.some((bar) => bar.unsent) && key("striped", "worked out, not sent"),
      word && h("span.key", "✓ ✗ is ", h("mark", word), " in the request?"),
    ),
  );
}
