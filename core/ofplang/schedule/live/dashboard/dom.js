// Everything on the pages is made here, and text only ever as text.

export const byId = (id) => document.getElementById(id);

// A `key` says which element of the next drawing is the same one.
export function make(tag, { key, ...properties } = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  if (key) element.dataset.key = key;
  element.append(...children.filter(Boolean));
  return element;
}

export const span = (className, ...children) => make("span", { className }, ...children);

export function button(text, subject, onclick, className = "") {
  const label = `${text} ${subject}`.trim();
  const element = make("button", { key: label, type: "button", className, onclick }, text);
  element.setAttribute("aria-label", label);
  return element;
}

// Rewriting the same text would clear a selection, and make a screen reader say it again.
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// If the focused element goes, its list gets the focus, and never another button that a second Enter would press.
export function fill(parent, children) {
  const focused = parent.contains(document.activeElement) && document.activeElement;
  updateChildren(parent, children.filter(Boolean));
  if (focused && focused !== document.activeElement) {
    (focused.isConnected ? focused : parent).focus({ preventScroll: true });
  }
}

// Elements are changed in place, so that a drawing costs no focus, selection or click.
function updateChildren(parent, children) {
  const identity = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;
  const old = new Map();
  for (const node of parent.childNodes) old.set(identity(node), [...(old.get(identity(node)) ?? []), node]);
  const wanted = children.map((child) => updated(old.get(identity(child))?.shift(), child));
  for (const gone of [...old.values()].flat()) gone.remove();
  wanted.forEach((node, place) => {
    if (parent.childNodes[place] !== node) parent.insertBefore(node, parent.childNodes[place] ?? null);
  });
}

function updated(node, model) {
  if (!node) return model;
  if (node.nodeType === Node.TEXT_NODE) {
    setText(node, model.textContent);
    return node;
  }
  for (const name of node.getAttributeNames()) if (!model.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of model.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  node.onclick = model.onclick;
  updateChildren(node, [...model.childNodes]);
  return node;
}
