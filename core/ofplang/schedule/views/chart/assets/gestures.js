// Turns the mouse and fingers into calls on a chart.

const DRAG_BEGINS = 6;
const SLACK = { mouse: 3, pen: 6, touch: 14 };

// `sceneOf` gives the scene as it is now. `hover` and `pick` take a point on the canvas, with the pointer's slack.
function listenForGestures(chart, { scroller, canvas }, { sceneOf, hover, pick }) {
  const pointers = new Map();
  let grip = null;

  const pointOf = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    const isTouch = event.pointerType === "touch";
    return { x: event.clientX - left, y: event.clientY - top, slack: SLACK[event.pointerType] ?? 3, isTouch };
  };
  // A drag or a pinch is measured from when the number of pointers last changed.
  const takeGrip = (hasMoved) => {
    grip = pointers.size ? { ...middleOf(pointers), scene: sceneOf(), top: scroller.scrollTop, hasMoved } : null;
  };
  const release = (event) => pointers.delete(event.pointerId) && takeGrip(true);

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pointOf(event));
    takeGrip(pointers.size > 1);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return hover(pointOf(event));
    pointers.set(event.pointerId, pointOf(event));
    const { x, y, spread } = middleOf(pointers);
    grip.hasMoved ||= Math.hypot(x - grip.x, y - grip.y) > DRAG_BEGINS;
    if (!grip.hasMoved) return;
    const { scene } = grip;
    const scale = Math.min((scene.scale * spread) / grip.spread, (scene.right - scene.left) / SHORTEST_RANGE);
    const from = scene.time(grip.x) - (x - scene.left) / scale;
    hover(null);
    chart.zoomTo(from, from + (scene.right - scene.left) / scale);
    // The browser itself scrolls the rows under a finger.
    if (event.pointerType !== "touch") scroller.scrollTop = grip.top - (y - grip.y);
  });
  canvas.addEventListener("pointerup", (event) => {
    if (pointers.has(event.pointerId) && !grip.hasMoved) pick(pointOf(event));
    release(event);
  });
  canvas.addEventListener("pointercancel", release);
  canvas.addEventListener("pointerleave", () => hover(null));
  canvas.addEventListener("wheel", (event) => turnWheel(event, chart, sceneOf(), scroller), { passive: false });
}

// Fingers that are close together count as a finger's width apart, or the least slip would be a great zoom.
function middleOf(pointers) {
  const [one, other = one] = pointers.values();
  const spread = Math.max(30, Math.hypot(one.x - other.x, one.y - other.y));
  return { x: (one.x + other.x) / 2, y: (one.y + other.y) / 2, spread };
}

// A plain wheel zooms only where it has nothing to scroll. A trackpad's pinch arrives as a wheel with Ctrl held.
function turnWheel(event, chart, scene, scroller) {
  const isSideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
  const overflows = (box) => box.scrollHeight > box.clientHeight;
  const scrolls = overflows(scroller) || overflows(document.scrollingElement) || window.self !== window.top;
  const distance = (isSideways ? event.deltaX || event.deltaY : event.deltaY) * (event.deltaMode ? 30 : 1);
  if (isSideways) {
    chart.pan(distance / (scene.right - scene.left));
  } else if (event.ctrlKey || event.metaKey || !scrolls) {
    chart.zoom(Math.exp(-Math.max(-40, Math.min(distance, 40)) / 120), scene.time(event.offsetX));
  } else {
    return;
  }
  event.preventDefault();
}
