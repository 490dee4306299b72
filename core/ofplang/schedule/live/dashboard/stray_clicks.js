// A click that was meant for one button must not press another that has just taken its place.

import { notify } from "./sending.js";

const AFTER_A_CLICK = { ms: 3000, pixels: 12 }; // it may redraw a list, or open or close a dialog
const AFTER_A_DRAWING_MS = 1000;
const IN_LISTS_THAT_REORDER = "#to-do button, #running button";

let formerPlaces = [];

function remember(button, text, box, ms) {
  const now = Date.now();
  formerPlaces = [...formerPlaces.filter(({ until }) => until > now), { button, text, box, until: now + ms }];
}

export function watchingButtons(draw) {
  const before = [...document.querySelectorAll(IN_LISTS_THAT_REORDER)].map((one) => [one, one.getBoundingClientRect()]);
  draw();
  for (const [button, box] of before) {
    if (button.getBoundingClientRect().top !== box.top) remember(button, button.textContent, box, AFTER_A_DRAWING_MS);
  }
}

function dropStrayClick(event) {
  const { clientX: x, clientY: y } = event;
  const target = event.target.closest("button");
  if (!target || event.detail === 0 || target.closest("#chart")) return; // a key's click has no place
  const wasAnother = ({ button, text, box, until }) =>
    until > Date.now() &&
    (button !== target || text !== target.textContent) &&
    x >= box.left &&
    x <= box.right &&
    y >= box.top &&
    y <= box.bottom;
  if (formerPlaces.some(wasAnother)) {
    event.preventDefault();
    event.stopPropagation();
    notify("Another button has moved under the pointer, so that click did nothing. Wait a moment if you meant it.");
    return;
  }
  const { ms, pixels } = AFTER_A_CLICK;
  remember(target, target.textContent, new DOMRect(x - pixels, y - pixels, 2 * pixels, 2 * pixels), ms);
}

document.addEventListener("click", dropStrayClick, { capture: true });
