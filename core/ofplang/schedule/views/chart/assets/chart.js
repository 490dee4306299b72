// The chart as a component: `OfpChart.mount(element, data, {view, theme})`, where `data` is Python's `chart_data`.

const SHORTEST_RANGE = 4;

function unpack(data, name) {
  const rows = data.views[name].rows.map((row) => ({ ...row }));
  for (const row of rows) {
    row.bars = row.bars.map(([start, end, y, height, look, colour, tip, labels, plates, isStep]) => ({
      row,
      start,
      end,
      y,
      height,
      colour,
      tip,
      plates,
      isStep,
      look: data.looks[look],
      labels: data.labels[labels],
    }));
  }
  return { ...data.views[name], rows, bars: rows.flatMap((row) => row.bars).sort((a, b) => a.start - b.start) };
}

class Chart {
  #element;
  #controls;
  #painter;
  #resizing;
  #data;
  #now;
  #viewName;
  #view;
  #theme;
  #darkScheme = matchMedia("(prefers-color-scheme: dark)");
  #range = null; // none while the whole plan is shown, so that it goes on being shown as the plan grows
  #selected = []; // by name, since a plate's index may differ in the next plan
  #query = "";
  #matches = [];
  #match = -1;
  #isLit = () => true;
  #path = [];
  #frame = 0;

  constructor(element, data, { view = "device", theme = "auto", summary = true } = {}) {
    [this.#element, this.#viewName, this.#theme] = [element, view, theme];
    const controls = (this.#controls = new Controls(element, this, Object.keys(data.views)));
    controls.title.parentElement.hidden = !summary;
    this.#painter = new Painter(controls.canvas);
    listenForGestures(this, this.#painter, controls, { hover: (e) => this.#hover(e), pick: (e) => this.#pick(e) });
    controls.scroller.addEventListener("scroll", () => this.#moved());
    this.#darkScheme.onchange = () => this.#refresh();
    this.#resizing = new ResizeObserver(() => this.#redraw());
    this.#resizing.observe(controls.scroller);
    this.update(data);
  }

  get state() {
    const isDark = this.#theme === "dark" || (this.#theme === "auto" && this.#darkScheme.matches);
    return {
      view: this.#viewName,
      theme: isDark ? "dark" : "light",
      range: this.#range ? [...this.#range] : this.#whole,
      selected: [...this.#selected],
      query: this.#query,
      now: this.#now,
    };
  }

  // Shows another plan in the same view, zoom, search and selection.
  update(data) {
    [this.#data, this.#now] = [data, data.now];
    const present = new Set(data.plates);
    this.#selected = this.#selected.filter((plate) => present.has(plate));
    this.#view = unpack(data, this.#viewName);
    if (this.#range) this.#range = this.#bounded(...this.#range);
    this.#refresh();
  }

  setNow(time) {
    this.#now = time;
    this.#redraw();
  }

  setView(name) {
    [this.#viewName, this.#view] = [name, unpack(this.#data, name)];
    this.#refresh();
    this.#scrollTo(this.#path[0]);
  }

  setTheme(name) {
    this.#theme = name;
    this.#refresh();
  }

  select(plates) {
    this.#selected = [...plates];
    this.#refresh();
  }

  search(query) {
    [this.#query, this.#match] = [query, -1];
    this.#refresh();
  }

  showNextMatch() {
    if (!this.#matches.length) return;
    this.#match = (this.#match + 1) % this.#matches.length;
    const bar = this.#matches[this.#match];
    const [from, to] = this.state.range;
    const half = Math.min(to - from, (bar.end - bar.start) * 20 || Infinity) / 2;
    this.zoomTo((bar.start + bar.end) / 2 - half, (bar.start + bar.end) / 2 + half);
    this.#scrollTo(bar);
    this.#showFound();
  }

  zoomTo(from, to) {
    this.#range = this.#bounded(from, to);
    this.#moved();
  }

  zoom(factor, about = (this.state.range[0] + this.state.range[1]) / 2) {
    const [from, to] = this.state.range;
    const shrink = Math.min(factor, (to - from) / SHORTEST_RANGE);
    this.zoomTo(about - (about - from) / shrink, about + (to - about) / shrink);
  }

  pan(screens) {
    const [from, to] = this.state.range;
    this.zoomTo(from + screens * (to - from), to + screens * (to - from));
  }

  destroy() {
    cancelAnimationFrame(this.#frame);
    this.#resizing.disconnect();
    this.#darkScheme.onchange = null;
    this.#element.replaceChildren();
  }

  get #whole() {
    return [this.#data.start, Math.max(this.#data.end, this.#now ?? 0)];
  }

  get #colours() {
    return this.#data.themes[this.state.theme];
  }

  get #flags() {
    if (this.#now === null) return this.#data.flags;
    const label = `now ${timeText(this.#data.clock, Math.floor(this.#now))}`;
    return [{ time: this.#now, label, colour: "accent" }, ...this.#data.flags];
  }

  #bounded(from, to) {
    const [first, last] = this.#whole;
    const length = Math.max(to - from, SHORTEST_RANGE);
    if (length >= last - first) return null;
    const start = Math.max(first, Math.min(from, last - length));
    return [start, start + length];
  }

  // After any change but a zoom or a scroll.
  #refresh() {
    const { style } = this.#element;
    for (const [name, colour] of Object.entries(this.#colours)) style.setProperty(`--ofp-${name}`, colour);
    style.setProperty("--ofp-font", this.#data.style.font);
    style.colorScheme = this.state.theme;
    this.#light();
    this.#controls.show(this.#data, this.state, this.#colours);
    this.#showFound();
    this.#layOut();
    this.#redraw();
  }

  // Works out which bars stand out: those of the selected plates whose tooltips hold every word searched for.
  #light() {
    const names = new Set(this.#selected);
    const chosen = this.#data.plates.map((name) => names.has(name));
    const words = this.#query.toLowerCase().split(/\s+/).filter(Boolean);
    const found = words.length && this.#data.tips.map((tip) => words.every((word) => tip.toLowerCase().includes(word)));
    const isChosen = (bar) => !names.size || bar.plates.some((plate) => chosen[plate]);
    this.#isLit = (bar) => isChosen(bar) && (!found || found[bar.tip]);
    this.#path = names.size === 1 ? this.#view.bars.filter((bar) => bar.isStep && isChosen(bar)) : [];
    const seen = new Set();
    this.#matches = found
      ? this.#view.bars.filter((bar) => this.#isLit(bar) && !seen.has(bar.tip) && seen.add(bar.tip))
      : [];
  }

  #showFound() {
    const count = this.#matches.length;
    const words = this.#match < 0 || this.#match >= count ? `${count} found` : `${this.#match + 1} of ${count}`;
    this.#controls.found.textContent = this.#query.trim() ? words : "";
  }

  #scrollTo(bar) {
    const { scroller } = this.#controls;
    scroller.scrollTop = bar ? bar.row.y - scroller.clientHeight / 3 : 0;
  }

  #moved() {
    this.#controls.showTip("");
    this.#redraw();
  }

  #redraw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#layOut();
      this.#painter.paint();
    });
  }

  #layOut() {
    const { scroller, sheet } = this.#controls;
    const [[from, to], flags] = [this.state.range, this.#flags];
    const whole = Painter.headHeight(flags) + this.#view.height;
    sheet.style.height = `${whole}px`;
    this.#painter.use({
      data: this.#data,
      view: this.#view,
      colours: this.#colours,
      isLit: this.#isLit,
      path: this.#path,
      flags,
      from,
      to,
      top: scroller.scrollTop,
      width: scroller.clientWidth,
      height: Math.min(whole, scroller.clientHeight),
    });
  }

  #hover(event) {
    const { bar } = event ? this.#painter.find(event.offsetX, event.offsetY) : {};
    this.#controls.canvas.classList.toggle("ofp-pointing", Boolean(bar?.plates.length));
    this.#controls.showTip(bar ? this.#data.tips[bar.tip] : "", event);
  }

  // A plate's own row has its colour, and stands for the plate wherever it is clicked.
  #pick(event) {
    const { row, bar } = this.#painter.find(event.offsetX, event.offsetY);
    const plate = this.#data.plates[(bar ?? (row?.colour ? row.bars[0] : null))?.plates[0]];
    const isRepeat = this.#selected.length === 1 && this.#selected[0] === plate;
    this.select(plate === undefined || isRepeat ? [] : [plate]);
    this.#hover(event);
  }
}

globalThis.OfpChart = { mount: (element, data, options) => new Chart(element, data, options) };
