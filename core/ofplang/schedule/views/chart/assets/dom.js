// Makes elements. Names reach the page only as text, and styles only through the CSSOM.

function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function part(tag, name, attributes = {}, ...children) {
  return make(tag, { class: `ofp-${name}`, ...attributes }, ...children);
}

function button(label, action, ...children) {
  const element = make("button", { type: "button", "aria-label": label, title: label }, ...children);
  element.addEventListener("click", action);
  return element;
}

// A screen reader repeats a live region whenever it is written to, even with the same words.
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}
