// Describe elements with `h(selector, props?, ...children)`, then `patch` the page to match. Patching in place
// keeps focus, scroll and typed text. A string only ever becomes a text node.

export function h(selector, ...children) {
  const props = children[0]?.constructor === Object && !children[0].tag ? children.shift() : {};
  const [tag, ...classes] = selector.split(".");
  const names = [...classes.map((name) => `ml-${name}`), props.class].filter(Boolean).join(" ");
  return {
    tag: tag || "div",
    props: { ...props, class: names || undefined },
    children: children.flat(Infinity).filter((child) => child || child === 0),
  };
}

export function patch(parent, children) {
  const spare = new Map();
  for (const node of parent.childNodes) {
    if (!spare.has(node.mlKey)) spare.set(node.mlKey, []);
    spare.get(node.mlKey).push(node);
  }
  const nodes = children.map((child) => {
    const key = child.tag ? `${child.tag} ${child.props.key ?? child.props.class?.split(" ")[0]}` : "text";
    const node = spare.get(key)?.shift() ?? (child.tag ? document.createElement(child.tag) : new Text());
    node.mlKey = key;
    if (child.tag) update(node, child);
    else if (node.data !== String(child)) node.data = child;
    return node;
  });
  for (const unused of spare.values()) unused.forEach((node) => node.remove());
  nodes.forEach((node, index) => {
    if (parent.childNodes[index] !== node) parent.insertBefore(node, parent.childNodes[index] ?? null);
  });
}

function update(node, { props, children }) {
  const before = node.mlProps ?? {};
  node.mlProps = props;
  for (const name of Object.keys({ ...before, ...props })) {
    const value = props[name];
    if (name === "key" || name === "same" || value === before[name]) continue;
    if (name.startsWith("on") || name === "value") node[name] = value ?? null;
    else if (name === "style") node.style.cssText = value ?? "";
    else if (value === undefined || value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  // `same` stands for the children: while it does not change, they are not looked at.
  if (props.same === undefined) patch(node, children);
  else if (props.same !== before.same) patch(node, children[0]());
}

export const figure = (number) => number.toLocaleString("en-GB");

// Python cuts a text into pieces, of which every second one is marked.
export const marked = (pieces, draw = (piece) => piece) =>
  pieces.map((piece, index) => (index % 2 ? h("mark", draw(piece)) : draw(piece)));

// With no action it is disabled. The second click of a double click has a `detail` of 2.
export function button(selector, label, action, props = {}) {
  const onclick = (click) => click.detail < 2 && action();
  return h(`button${selector}`, { type: "button", disabled: action ? null : "", onclick, ...props }, label);
}

// Python gives each action a label, and the event that it sends.
export const buttonsFor = (actions, lab) =>
  actions.map(({ label, event, main }) =>
    button(main ? ".button.main" : ".button", label, lab.does(event), { key: label }),
  );

export function note({ kind, title, text, actions = [] }, lab) {
  const buttons = actions.length > 0 && h(".row", buttonsFor(actions, lab));
  return h(`.note.${kind}`, h("b", Array.isArray(title) ? marked(title) : title), " ", text, buttons);
}
