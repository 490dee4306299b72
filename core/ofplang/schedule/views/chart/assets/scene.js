// Where things lie on a canvas that shows a stretch of time and some of a view's rows.

const AXIS = 22;
const FLAG_LINE = 16;
const TITLE_FONT = "bold 12px";
const FONT = "11px";
const WIDEST_TITLE = 220;
const WIDEST_LABEL = 160;

class Scene {
  // `top` is how far the rows are scrolled, and `room` is the most height that the scene may take.
  constructor(pen, { data, view, flags, from, to, top, width, room }) {
    Object.assign(this, { data, view, flags, from, to, top, width });
    const { names, notes } = (view.margins ??= measureMargins(pen, view));
    const least = view.isNarrow ? 14 : data.clock.periods.length ? 100 : 60;
    this.left = Math.max(least, Math.min(names + (view.isNarrow ? 14 : 30), (view.isNarrow ? 0.25 : 0.3) * width));
    this.right = Math.max(this.left + 1, width - Math.min(notes + 16, 0.22 * width));
    this.scale = (this.right - this.left) / (to - from);
    // With no margin to write it in, a narrow scene has its date on a line above the axis.
    this.axisTop = view.isNarrow && axisCaption(data.clock, from) ? FLAG_LINE : 0;
    this.flagTop = this.axisTop + AXIS;
    this.flagLines = Math.min(flags.length, view.isNarrow ? 3 : 2);
    this.head = this.flagTop + this.flagLines * FLAG_LINE;
    this.wholeHeight = this.head + view.height;
    this.height = Math.min(this.wholeHeight, room);
  }

  x(time) {
    return this.left + (time - this.from) * this.scale;
  }

  time(x) {
    return this.from + (x - this.left) / this.scale;
  }

  y(depth) {
    return this.head + depth - this.top;
  }

  get rowsInSight() {
    return this.view.rows.filter((row) => this.y(row.y) < this.height && this.y(row.y + row.height) > this.head);
  }

  // The left edge and the width of the part of a bar that is in sight, less a hairline between neighbours.
  span(bar) {
    if (bar.end < this.from || bar.start > this.to) return [0, 0];
    const start = Math.max(this.x(bar.start), this.left - 4);
    const width = Math.min(this.x(bar.end), this.right) - start;
    return [start, Math.max(width - (width > 3 ? 0.8 : 0), bar.look.least_width)];
  }

  // That of a cursor's bar or row, or none if it is out of sight.
  boxOf({ row, bar }) {
    const [x, width] = bar ? this.span(bar) : [3, (this.view.isNarrow ? this.width : this.left) - 9];
    const [y, height] = bar ? [this.y(row.y + bar.y), bar.height] : [this.y(row.y + 3), row.height - 6];
    return width && y + height > this.head && y < this.height ? { x, y, width, height } : null;
  }

  // The row at a point, and the topmost of its bars there, or else the nearest within `slack`.
  find(x, y, slack) {
    const place = y > this.head ? this.view.rows.findIndex((each) => y < this.y(each.y + each.height)) : -1;
    const row = this.view.rows[place];
    if (row?.isCaption) return { row: this.view.rows[place + 1], isOnName: true };
    if (!row?.tip) return null;
    if (x < this.left - 2 || x > this.right + 10) return { row, isOnName: true };
    let [bar, least] = [undefined, slack];
    for (const each of row.bars) {
      const [start, width] = this.span(each);
      const top = this.y(row.y + each.y);
      const distance = Math.max(0, start - x, x - start - width, (top - y) / 2, (y - top - each.height) / 2);
      if (width && distance <= least) [bar, least] = [each, distance];
    }
    return { row, bar };
  }
}

function measureMargins(pen, view) {
  const rows = view.rows.filter((row) => row.tip);
  const widest = (widthOf) => rows.reduce((most, row) => Math.max(most, widthOf(row)), 0);
  const title = (row) => Math.min(WIDEST_TITLE, pen.width(row.title, TITLE_FONT));
  const label = (row) => Math.min(WIDEST_LABEL, pen.width(row.label, FONT));
  return { names: widest((row) => title(row) + label(row)), notes: widest((row) => pen.width(row.note, FONT)) };
}
