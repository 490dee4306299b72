// Paints a scene. Only the rows in sight are painted, so a frame's cost does not grow with the others.

const DIMMED = 0.16;
const VEIL = 0.8;
const FLAG_FONT = "bold 11px";

class Painter {
  #pen;
  #scene;
  #isLit;

  constructor(pen, scene, isLit = () => true) {
    [this.#pen, this.#scene, this.#isLit] = [pen, scene, isLit];
  }

  // `path` has the steps of a plate that is followed.
  paint({ path = [], cursor = null, density } = {}) {
    const pen = this.#pen;
    const { width, height, head, left, right, rowsInSight } = this.#scene;
    pen.clear(width, height, density);
    this.#axis();
    this.#flags();
    pen.within(0, head, width, height, () => rowsInSight.forEach((row) => this.#margins(row)));
    pen.within(left - 1, head, right - left + 11, height, () => {
      this.#path(path);
      rowsInSight.forEach((row) => this.#bars(row));
    });
    if (cursor) pen.within(0, head, width, height, () => this.#ring(cursor));
  }

  #axis() {
    const [pen, scene] = [this.#pen, this.#scene];
    const { data, view, from, to, width, height, axisTop, flagTop, head } = scene;
    const step = data.clock.steps.find((ticks) => ticks * scene.scale >= this.#roomBetweenMarks(ticks));
    for (const { time, label, isDay } of axisMarks(data.clock, from, to, step)) {
      const [x, font] = [scene.x(time), isDay ? FLAG_FONT : FONT];
      const half = pen.width(label, font) / 2;
      pen.box(isDay ? "muted" : "rule", Math.round(x), head, 1, height, isDay ? data.style.day : 1);
      if (x < half || x + half > width) continue;
      pen.text(label, x, axisTop + AXIS / 2, font, isDay ? "ink" : "muted", "center");
    }
    const captionRoom = view.isNarrow ? width : Math.max(12, scene.left - this.#roomBetweenMarks(step) / 2);
    pen.text(axisCaption(data.clock, from), 0, (axisTop || AXIS) / 2, FONT, "muted", "left", captionRoom);
    pen.box("rule", 0, flagTop - 1, width, 1);
  }

  // In clock time, a date is the widest label, but its neighbours are times of day unless every mark is a date.
  #roomBetweenMarks(step) {
    const { data, view, to } = this.#scene;
    const widthOf = (text) => this.#pen.width(text, FLAG_FONT);
    const least = view.isNarrow ? 56 : 80;
    if (!data.clock.periods.length) return Math.max(least, widthOf(durationText(data.clock, Math.ceil(to))) + 12);
    const [date, stride] = ["Wed 30 Mar", step * data.clock.tick];
    const neighbour = widthOf(stride < DAY ? timeOfDayText(stride) : date);
    return Math.max(least, (Math.max(widthOf(date), neighbour) + neighbour) / 2 + 10);
  }

  // Each label goes on the first line that has room for it, beside its own time if it can.
  #flags() {
    const [pen, scene] = [this.#pen, this.#scene];
    const { data, flags, from, to, width, height, flagTop } = scene;
    const isBeyond = (flag) => flag.time > Math.max(to, data.end) && flag.colour !== "accent";
    const shown = flags.filter((flag) => isBeyond(flag) || (flag.time >= from && flag.time <= to));
    const lines = Array.from({ length: scene.flagLines }, () => []);
    const labels = [];
    for (const flag of shown) {
      const x = Math.min(scene.x(flag.time), scene.right);
      const length = Math.min(width - 8, pen.width(flag.label, FLAG_FONT)) + 8;
      const start = x + length <= width ? x : Math.max(0, x - length);
      const line = lines.findIndex((taken) => taken.every(([a, b]) => start >= b || start + length <= a));
      const top = flagTop + FLAG_LINE * (line < 0 ? lines.length : line);
      if (!isBeyond(flag)) {
        pen.stroke(flag.colour, 1.5, flag.colour === "accent" ? [] : [5, 3], (context) => {
          context.moveTo(x, top);
          context.lineTo(x, height);
        });
      }
      if (line < 0) continue;
      lines[line].push([start, start + length]);
      labels.push({ flag, start, top, length });
    }
    for (const { flag, start, top, length } of labels) {
      pen.box("ground", start + 2, top + 1, length - 4, FLAG_LINE - 1);
      pen.text(flag.label, start + 4, top + FLAG_LINE / 2 + 1, FLAG_FONT, flag.colour, "left", length - 7);
    }
  }

  #margins(row) {
    const [pen, scene] = [this.#pen, this.#scene];
    const { data, view, width, left, right } = scene;
    const top = scene.y(row.y);
    const middle = top + row.height / 2 + (row.is_heading || row.isCaption ? 2 : 0);
    const spansTheChart = row.is_heading || row.isCaption;
    const noteRoom = spansTheChart ? Math.min(width / 2, pen.width(row.note, FONT)) : width - right - 14;
    // The lines down the chart would strike through its words.
    if (spansTheChart) pen.box("ground", 0, top + 4, width, row.height - 4, VEIL);
    if (row.is_shaded) pen.box("shade", 0, top, width, row.height, data.style.band);
    if (row.colour) pen.box(row.colour, 0, top, 3, row.height);
    pen.text(row.note, width - 4, middle, FONT, "muted", "right", noteRoom + 1);
    if (row.is_heading) return pen.text(row.title, 0, middle, FONT, "muted", "left", width - noteRoom - 16);
    // The title and the label share their room, and the title has the first claim to most of it.
    const room = spansTheChart ? width - noteRoom - 30 : left - (view.isNarrow ? 12 : 28);
    const wanted = pen.width(row.label, FONT);
    const titleRoom = Math.min(pen.width(row.title, TITLE_FONT), Math.max(0.6 * room, room - wanted));
    pen.text(row.title, 9, middle, TITLE_FONT, "ink", "left", titleRoom + 1);
    if (row.isCaption) pen.text(row.label, titleRoom + 17, middle, FONT, "muted", "left", room - titleRoom + 1);
    else pen.text(row.label, left - 8, middle, FONT, "muted", "right", room - titleRoom + 1);
  }

  #bars(row) {
    const top = this.#scene.y(row.y);
    const labelled = [];
    let [last, lastLit, reached] = [null, false, 0];
    for (const bar of row.bars) {
      const [x, width] = this.#scene.span(bar);
      if (!width) continue;
      const lit = this.#isLit(bar);
      // Zoomed out, many bars fall on one pixel, and one of them is enough.
      const isThin = width <= bar.look.least_width;
      if (isThin && x < reached && last?.look === bar.look && last.y === bar.y && lit === lastLit) continue;
      [last, lastLit, reached] = [bar, lit, x + width];
      this.#pen.shape(bar.look, bar.colour, x, top + bar.y, width, bar.height, lit ? 1 : DIMMED);
      if (lit && (width > 7 || bar.look.beside) && bar.height >= 9.5) labelled.push(bar);
    }
    for (const bar of labelled) this.#label(bar, top + bar.y + bar.height / 2);
  }

  #label(bar, middle) {
    const [pen, scene, { look }] = [this.#pen, this.#scene, bar];
    const [x, width] = scene.span(bar);
    const font = `${Math.min(11, Math.floor(bar.height - 1.5))}px`;
    const freeUntil = Math.min(scene.right, scene.x(bar.freeUntil ?? Infinity));
    for (const label of bar.labels) {
      const needs = pen.width(label, font) + 3;
      if (needs <= width) {
        if (look.hatched) pen.box("ground", x + (width - needs) / 2, middle - 7, needs, 14);
        return pen.text(label, x + width / 2, middle, font, look.text, "center");
      }
      if (look.beside && x + width + needs + 3 <= freeUntil) {
        return pen.text(label, x + width + 3, middle, font, look.beside);
      }
    }
  }

  #path(path) {
    const scene = this.#scene;
    const middle = (bar) => scene.y(bar.row.y + bar.y + bar.height / 2);
    this.#pen.stroke("muted", 1, [], (context) => {
      path.slice(1).forEach((bar, index) => {
        const before = path[index];
        const [x1, y1, x2, y2] = [scene.x(before.end), middle(before), scene.x(bar.start), middle(bar)];
        if (y1 === y2) return;
        context.moveTo(x1, y1);
        context.arcTo(x2, y1, x2, y2, Math.max(0, Math.min(4, x2 - x1)));
        context.lineTo(x2, y2);
      });
    });
  }

  #ring(cursor) {
    const box = this.#scene.boxOf(cursor);
    if (!box) return;
    const trace = (context) => context.roundRect(box.x - 2, box.y - 2, box.width + 4, box.height + 4, 3);
    this.#pen.stroke("ground", 4.5, [], trace);
    this.#pen.stroke("accent", 2.5, [], trace);
  }
}
