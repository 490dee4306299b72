// Turns keys into calls on a chart, while its rows have the focus.

const PAGE_OF_ROWS = 10;

// `move` takes a function from the cursor and the view to the cursor's next place.
function listenForKeys(chart, scroller, { move, follow, dismiss }) {
  const along = (places) => () => move((cursor) => cursorAlong(cursor, places));
  const down = (places) => () => move((cursor, view) => cursorDown(view, cursor, places));
  const actions = {
    ArrowLeft: along(-1),
    ArrowRight: along(1),
    Home: along(-Infinity),
    End: along(Infinity),
    ArrowUp: down(-1),
    ArrowDown: down(1),
    PageUp: down(-PAGE_OF_ROWS),
    PageDown: down(PAGE_OF_ROWS),
    Enter: follow,
    " ": follow,
    Escape: dismiss,
    "+": () => chart.zoom(2),
    "=": () => chart.zoom(2),
    "-": () => chart.zoom(0.5),
    0: () => chart.zoomTo(-Infinity, Infinity),
  };
  const withShift = { ArrowLeft: () => chart.pan(-0.2), ArrowRight: () => chart.pan(0.2) };
  scroller.addEventListener("keydown", (event) => {
    const action = (event.shiftKey && withShift[event.key]) || actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    action();
    event.preventDefault();
  });
}
