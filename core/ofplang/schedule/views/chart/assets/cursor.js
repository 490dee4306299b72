// The cursor is `{row, bar}`, with no bar when it is on the row's name. Each function gives its next place.

function cursorOn(bar) {
  return { row: bar.row, bar };
}

function firstCursor(view) {
  const row = view.rows.find((each) => each.tip);
  return row ? { row } : null;
}

// Along its row, whose name comes before the first bar.
function cursorAlong({ row, bar }, places) {
  const bars = distinct([...row.bars].sort(byTime));
  const place = bar ? bars.findIndex((each) => identity(each) === identity(bar)) : -1;
  return { row, bar: bars[Math.min(place + places, bars.length - 1)] };
}

// To another row, at the bar that is nearest in time.
function cursorDown(view, { row, bar }, places) {
  const rows = view.rows.filter((each) => each.tip);
  const next = rows[Math.max(0, Math.min(rows.indexOf(row) + places, rows.length - 1))];
  if (next === row) return { row, bar };
  return { row: next, bar: bar && nearestInTime(next.bars, (bar.start + bar.end) / 2) };
}

// The same work in another plan or view, where its times and its row may differ. Failing that, the same row.
function cursorIn(view, { row, bar }) {
  const sameRow = view.rows.find((each) => each.name === row.name);
  if (bar) {
    const work = ({ tip, plates }) => `${tip.split("\n", 1)} ${plates}`;
    const wanted = work(bar);
    const alike = view.bars.filter((each) => work(each) === wanted);
    const inRow = alike.filter((each) => each.row === sameRow);
    const same = nearestInTime(inRow.length ? inRow : alike, (bar.start + bar.end) / 2);
    if (same) return cursorOn(same);
  }
  return sameRow ? { row: sameRow } : null;
}

// Of bars that are equally near, the last, which is painted on top.
function nearestInTime(bars, time) {
  const distance = (bar) => Math.max(bar.start - time, time - bar.end, 0);
  return bars.reduce((best, bar) => (!best || distance(bar) <= distance(best) ? bar : best), undefined);
}
