// Paints the rows that are in sight on a canvas, so that a frame's cost does not grow with the rows that are not.

const AXIS = 24;
const FLAGS = 18;
const DIMMED = 0.16;

function paintShape(pen, look, colour, colours, x, y, width, height, strength = 1) {
  const isRounded = width > 5 && look.thickness > 0.5 && look.thickness < 1;
  if (isRounded || look.stroke) {
    pen.beginPath();
    pen.roundRect(x, y, width, height, isRounded ? 2 : 0);
  }
  if (look.fill) {
    pen.globalAlpha = look.opacity * strength;
    pen.fillStyle = colours[look.fill] ?? colour;
    if (isRounded) pen.fill();
    else pen.fillRect(x, y, width, height); // far quicker than a path
  }
  if (look.stroke) {
    pen.globalAlpha = strength;
    pen.strokeStyle = colours[look.stroke] ?? colour;
    pen.lineWidth = look.dashed ? 1 : 1.6;
    pen.setLineDash(look.dashed ? [2.5, 2] : []);
    pen.stroke();
    pen.setLineDash([]);
  }
  pen.globalAlpha = 1;
}

function sizeCanvas(canvas, width, height) {
  const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  return pen;
}

class Painter {
  #widths = new Map();
  #margins = new WeakMap();

  constructor(canvas) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
  }

  // A scene is {data, view, colours, flags, from, to, top, width, height, isLit, path}.
  use(scene) {
    this.scene = scene;
    const { titles, labels, notes } = this.#measure(scene.view);
    const squeeze = Math.min(1, (0.36 * scene.width) / (titles + labels + 1));
    [this.titleRoom, this.labelRoom] = [titles * squeeze, labels * squeeze];
    this.left = Math.max(scene.data.clock.periods.length ? 110 : 60, this.titleRoom + this.labelRoom + 36);
    this.right = Math.max(this.left + 1, scene.width - notes - 22);
    this.scale = (this.right - this.left) / (scene.to - scene.from);
    this.head = Painter.headHeight(scene.flags);
  }

  static headHeight(flags) {
    return AXIS + (flags.length ? FLAGS : 0);
  }

  x(time) {
    return this.left + (time - this.scene.from) * this.scale;
  }

  time(x) {
    return this.scene.from + (x - this.left) / this.scale;
  }

  y(depth) {
    return this.head + depth - this.scene.top;
  }

  paint() {
    const { view, width, height } = this.scene;
    sizeCanvas(this.canvas, width, height);
    this.pen.textBaseline = "middle";
    const rows = view.rows.filter((row) => this.y(row.y) < height && this.y(row.y + row.height) > this.head);
    this.#axis();
    this.#flags();
    this.#within(0, width, () => rows.forEach((row) => this.#margin(row)));
    this.#within(this.left - 1, this.right + 10, () => {
      this.#path();
      rows.forEach((row) => this.#bars(row));
    });
  }

  // The row at a point, and the topmost of its bars there. Thin bars are given some slack.
  find(x, y) {
    const row = y > this.head && this.scene.view.rows.find((each) => y < this.y(each.y + each.height));
    if (!row || x < this.left - 2) return { row };
    const near = (slack) => (bar) => {
      const [start, width] = this.#span(bar);
      const off = Math.abs(y - this.y(row.y + bar.y + bar.height / 2)) - bar.height / 2;
      return width && x >= start - slack && x <= start + width + slack && off <= slack * 2;
    };
    return { row, bar: row.bars.findLast(near(0)) ?? row.bars.findLast(near(3)) };
  }

  #measure(view) {
    if (!this.#margins.has(view)) {
      const rows = view.rows.filter((row) => !row.is_heading);
      const widest = (from, key, font) => from.reduce((most, row) => Math.max(most, this.#width(row[key], font)), 0);
      this.#margins.set(view, {
        titles: Math.min(220, widest(rows, "title", "bold 12px")),
        labels: Math.min(150, widest(rows, "label", "11px")),
        notes: widest(view.rows, "note", "11px"),
      });
    }
    return this.#margins.get(view);
  }

  #width(text, font) {
    const key = font + text;
    if (!this.#widths.has(key)) {
      if (this.#widths.size > 50000) this.#widths.clear();
      this.pen.font = `${font} ${this.scene.data.style.font}`;
      this.#widths.set(key, this.pen.measureText(text).width);
    }
    return this.#widths.get(key);
  }

  #text(text, x, y, font, colour, align = "left", room = Infinity) {
    let short = text;
    for (let keep = Math.min(text.length, Math.floor(room / 2)); keep > 0 && this.#width(short, font) > room;) {
      keep -= 1;
      short = `${text.slice(0, keep >> 1)}\u2026${text.slice(text.length - ((keep + 1) >> 1))}`;
    }
    const fillStyle = this.scene.colours[colour];
    Object.assign(this.pen, { font: `${font} ${this.scene.data.style.font}`, fillStyle, textAlign: align });
    this.pen.fillText(short, x, y + 0.5);
  }

  #box(colour, x, y, width, height, opacity = 1) {
    Object.assign(this.pen, { fillStyle: this.scene.colours[colour] ?? colour, globalAlpha: opacity });
    this.pen.fillRect(x, y, width, height);
    this.pen.globalAlpha = 1;
  }

  #within(left, right, paint) {
    this.pen.save();
    this.pen.beginPath();
    this.pen.rect(left, this.head, right - left, this.scene.height);
    this.pen.clip();
    paint();
    this.pen.restore();
  }

  #axis() {
    const { data, from, to, width, height } = this.scene;
    const room = Math.max(80, this.#width(durationText(data.clock, Math.ceil(to)), "11px") + 16);
    const step = data.clock.steps.find((ticks) => ticks * this.scale >= room);
    for (const { time, label, isDay } of axisMarks(data.clock, from, to, step)) {
      this.#box(isDay ? "muted" : "rule", Math.round(this.x(time)), AXIS, 1, height, isDay ? data.style.day : 1);
      this.#text(label, this.x(time), AXIS / 2, isDay ? "bold 11px" : "11px", isDay ? "ink" : "muted", "center");
    }
    this.#text(axisCaption(data.clock, from), 0, AXIS / 2, "11px", "muted", "left", Math.max(12, this.left - room / 2));
    this.#box("rule", 0, AXIS - 1, width, 1);
  }

  #margin(row) {
    const { data, width } = this.scene;
    const top = this.y(row.y);
    const middle = top + row.height / 2 + (row.is_heading ? 4 : 0);
    if (row.is_shaded) this.#box("shade", 0, top, width, row.height, data.style.band);
    if (row.colour) this.#box(row.colour, 0, top + 1, 3, row.height - 2);
    if (row.is_heading) this.#text(row.title, 0, middle, "11px", "muted", "left", this.right);
    else this.#text(row.title, 9, middle, "bold 12px", "ink", "left", this.titleRoom);
    this.#text(row.label, this.left - 12, middle, "11px", "muted", "right", this.labelRoom);
    this.#text(row.note, width - 6, middle, "11px", "muted", "right");
  }

  // The part of a bar that is in sight, less a hairline between neighbours where they can spare it.
  #span(bar) {
    if (bar.end < this.scene.from || bar.start > this.scene.to) return [0, 0];
    const start = Math.max(this.x(bar.start), this.left - 4);
    const width = Math.min(this.x(bar.end), this.right) - start;
    return [start, Math.max(width - (width > 3 ? 0.8 : 0), bar.look.least_width)];
  }

  #bars(row) {
    const { colours, isLit } = this.scene;
    const top = this.y(row.y);
    const wide = [];
    let [last, lastLit, reached] = [null, false, 0];
    for (const bar of row.bars) {
      const [x, width] = this.#span(bar);
      if (!width) continue;
      const lit = isLit(bar);
      // Zoomed out, many bars fall on one pixel, and one of them is enough.
      if (last?.look === bar.look && last.y === bar.y && lit === lastLit && width <= 1.5 && x < reached) continue;
      [last, lastLit, reached] = [bar, lit, x + width];
      paintShape(this.pen, bar.look, bar.colour, colours, x, top + bar.y, width, bar.height, lit ? 1 : DIMMED);
      if (lit && width > 7 && bar.height >= 9.5 && bar.labels.length) wide.push(bar);
    }
    for (const bar of wide) this.#label(bar, top);
  }

  #label(bar, top) {
    const [x, width] = this.#span(bar);
    const font = `${Math.min(11, Math.floor(bar.height - 1.5))}px`;
    const label = bar.labels.find((text) => this.#width(text, font) + 3 <= width);
    if (label) this.#text(label, x + width / 2, top + bar.y + bar.height / 2, font, bar.look.text, "center");
  }

  #path() {
    const { path, colours } = this.scene;
    const middle = (bar) => this.y(bar.row.y + bar.y + bar.height / 2);
    this.pen.beginPath();
    path.slice(1).forEach((bar, index) => {
      const before = path[index];
      const [x1, y1, x2, y2] = [this.x(before.end), middle(before), this.x(bar.start), middle(bar)];
      if (y1 === y2) return;
      this.pen.moveTo(x1, y1);
      this.pen.arcTo(x2, y1, x2, y2, Math.max(0, Math.min(4, x2 - x1)));
      this.pen.lineTo(x2, y2);
    });
    Object.assign(this.pen, { strokeStyle: colours.muted, lineWidth: 1 });
    this.pen.stroke();
  }

  #flags() {
    const { data, flags, from, to, width, height, colours } = this.scene;
    const taken = [];
    for (const flag of flags) {
      const isBeyond = flag.time > Math.max(to, data.end) && flag.colour !== "accent";
      if (!isBeyond && (flag.time < from || flag.time > to)) continue;
      const x = Math.min(this.x(flag.time), this.right);
      if (!isBeyond) {
        Object.assign(this.pen, { strokeStyle: colours[flag.colour], lineWidth: 1.5 });
        this.pen.setLineDash(flag.colour === "accent" ? [] : [5, 3]);
        this.pen.stroke(new Path2D(`M${x} ${AXIS}V${height}`));
        this.pen.setLineDash([]);
      }
      const length = this.#width(flag.label, "bold 11px") + 5;
      const isFree = (at) => at >= 0 && at + length <= width && taken.every(([a, b]) => at >= b || at + length <= a);
      const start = [x, x - length].find(isFree);
      if (start === undefined) continue;
      taken.push([start, start + length]);
      this.#text(flag.label, start === x ? x + 5 : start, AXIS + FLAGS / 2 + 1, "bold 11px", flag.colour);
    }
  }
}
