// The chart as a component: `OfpChart.mount(element, data, options)`, where `data` is Python's `chart_data`.

const SHORTEST_RANGE = 4;
const NARROW = 600;
const MATCH_SHARE = { least: 0.05, most: 0.8 }; // of the time in sight

class Chart {
  #element;
  #controls;
  #pen;
  #address = null;
  #listening = new AbortController();
  #resizing = new ResizeObserver(() => this.#redraw());
  #darkScheme = matchMedia("(prefers-color-scheme: dark)");
  #frame = 0;

  #data;
  #now;
  #theme;
  #viewName;
  #view;
  #range = null; // none while the whole plan is shown, so that it goes on being shown as the plan grows
  #followed = []; // by id, since a plate's place and title may differ in the next plan
  #query = "";
  #highlight;
  #cursor = null;
  #showsCursorTip = false;
  #pointer = null;

  constructor(element, data, { view = "device", theme = "auto", summary = true, address = false } = {}) {
    [this.#element, this.#viewName, this.#theme] = [element, view, theme];
    this.#controls = new Controls(element, this, Object.keys(data.views), summary);
    this.#pen = new Pen(this.#controls.canvas);
    this.#listen();
    this.update(data);
    if (address) this.#keepInAddress(view);
  }

  get state() {
    const isDark = this.#theme === "dark" || (this.#theme === "auto" && this.#darkScheme.matches);
    const followed = new Set(this.#followed);
    return {
      view: this.#viewName,
      theme: isDark ? "dark" : "light",
      range: this.#range ? [...this.#range] : this.#whole,
      selected: this.#data.plates.filter((_, place) => followed.has(this.#data.plate_ids[place])),
      query: this.#query,
      now: this.#now,
    };
  }

  // Shows another plan in the same view, zoom, search and selection.
  update(data) {
    [this.#data, this.#now] = [data, data.now];
    if (this.#range) this.#range = this.#bounded(...this.#range);
    this.#unpack();
  }

  setNow(time) {
    this.#now = time;
    this.#redraw();
  }

  setView(name) {
    this.#viewName = name;
    this.#unpack();
    this.#controls.scroller.scrollTop = 0;
    this.#revealRow((this.#cursor ?? this.#whereFollowed)?.row);
  }

  setTheme(name) {
    this.#theme = name;
    this.#refresh();
  }

  // Takes names from `data.plates`, and brings the plates into sight.
  select(plates) {
    const names = new Set(plates);
    this.#followed = this.#data.plate_ids.filter((_, place) => names.has(this.#data.plates[place]));
    this.#cursor = null;
    this.#refresh();
    this.#reveal(this.#whereFollowed);
  }

  search(query) {
    [this.#query, this.#cursor] = [query, null];
    this.#refresh();
    this.#revealRow(this.#highlight.matches?.[0]?.row);
  }

  // With -1, the match before.
  showNextMatch(places = 1) {
    const bar = this.#highlight.nextMatch(this.#cursor?.bar, places);
    if (!bar) return;
    const [[from, to], length] = [this.#shownRange, bar.end - bar.start];
    const shown = Math.min(Math.max(to - from, length / MATCH_SHARE.most), length / MATCH_SHARE.least || Infinity);
    const middle = (bar.start + bar.end) / 2;
    if (shown !== to - from || bar.start < from || bar.end > to) this.zoomTo(middle - shown / 2, middle + shown / 2);
    this.#moveCursor(cursorOn(bar));
  }

  zoomTo(from, to) {
    this.#range = this.#bounded(from, to);
    this.#address?.save();
    this.#redraw();
  }

  // About a time, or else about the cursor if that is in sight, or else about the middle.
  zoom(factor, about = this.#centre) {
    const [from, to] = this.#shownRange;
    const shrink = Math.min(factor, (to - from) / SHORTEST_RANGE);
    this.zoomTo(about - (about - from) / shrink, about + (to - about) / shrink);
  }

  pan(screens) {
    const [from, to] = this.#shownRange;
    this.zoomTo(from + screens * (to - from), to + screens * (to - from));
  }

  destroy() {
    cancelAnimationFrame(this.#frame);
    this.#listening.abort();
    this.#resizing.disconnect();
    this.#address?.stop();
    this.#element.replaceChildren();
  }

  get #whole() {
    return [this.#data.start, Math.max(this.#data.end, this.#now ?? 0)];
  }

  get #shownRange() {
    return this.#range ?? this.#whole;
  }

  get #centre() {
    const [[from, to], bar] = [this.#shownRange, this.#cursor?.bar];
    return bar && bar.start >= from && bar.end <= to ? (bar.start + bar.end) / 2 : (from + to) / 2;
  }

  get #flags() {
    if (this.#now === null) return this.#data.flags;
    const label = `now ${timeText(this.#data.clock, Math.floor(this.#now))}`;
    return [{ time: this.#now, label, colour: "accent" }, ...this.#data.flags];
  }

  // The step that the followed plates are at now or, in a plan that has not begun, their first in the time in sight.
  get #whereFollowed() {
    const { followed } = this.#highlight;
    const steps = followed.filter((bar) => bar.isStep);
    const bar = nearestInTime(steps.length ? steps : followed, this.#now ?? this.#shownRange[0]);
    return bar ? cursorOn(bar) : null;
  }

  get #scene() {
    const { scroller } = this.#controls;
    const [from, to] = this.#shownRange;
    const place = { top: scroller.scrollTop, width: scroller.clientWidth, room: scroller.clientHeight };
    return new Scene(this.#pen, { data: this.#data, view: this.#view, flags: this.#flags, from, to, ...place });
  }

  get #isNarrow() {
    return this.#element.clientWidth < NARROW;
  }

  #listen() {
    const { scroller, search } = this.#controls;
    const { signal } = this.#listening;
    const hover = (point) => {
      this.#pointer = point;
      this.#redraw();
    };
    const showCursorTip = (isShown) => {
      this.#showsCursorTip = isShown;
      this.#redraw();
    };
    const move = (next) => this.#moveCursor(this.#cursor ? next(this.#cursor, this.#view) : firstCursor(this.#view));
    const dismiss = () => {
      showCursorTip(false);
      this.#follow(null);
    };
    listenForGestures(this, this.#controls, { sceneOf: () => this.#scene, hover, pick: (point) => this.#pick(point) });
    listenForKeys(this, scroller, { move, dismiss, follow: () => this.#follow(this.#cursor) });
    for (const element of [scroller, search]) element.addEventListener("blur", () => showCursorTip(false));
    scroller.addEventListener("scroll", () => this.#redraw());
    this.#resizing.observe(scroller);
    this.#darkScheme.addEventListener("change", () => this.#refresh(), { signal });
    addEventListener("beforeprint", () => this.#prepareToPrint(), { signal });
    addEventListener("afterprint", () => this.#endPrinting(), { signal });
  }

  #keepInAddress(firstView) {
    const stateOf = () => ({ view: this.#viewName, range: this.#range, query: this.#query, followed: this.#followed });
    const restore = () => {
      const { view, range, query, followed } = this.#address.read(Object.keys(this.#data.views));
      [this.#viewName, this.#query, this.#followed] = [view, query, followed];
      this.#range = range && this.#bounded(...range);
      this.#unpack();
      this.#revealRow((this.#whereFollowed ?? this.#highlight.matches?.[0])?.row);
    };
    this.#address = new Address(firstView, stateOf);
    addEventListener("hashchange", restore, { signal: this.#listening.signal });
    restore();
  }

  #bounded(from, to) {
    const [first, last] = this.#whole;
    const length = Math.max(to - from, SHORTEST_RANGE);
    if (length >= last - first) return null;
    const start = Math.max(first, Math.min(from, last - length));
    return [start, start + length];
  }

  // After a change of the plan, the view or the layout.
  #unpack() {
    const present = new Set(this.#data.plate_ids);
    this.#followed = this.#followed.filter((plate) => present.has(plate));
    this.#view = unpackView(this.#data, this.#viewName, this.#isNarrow);
    this.#cursor &&= cursorIn(this.#view, this.#cursor);
    this.#element.classList.toggle("ofp-narrow", this.#view.isNarrow);
    this.#refresh();
  }

  // After any change but a zoom, a scroll or a move of the cursor.
  #refresh() {
    this.#highlight = new Highlight(this.#data, this.#view, this.#followed, this.#query);
    this.#showControls(this.state.theme);
    this.#controls.sheet.style.height = `${this.#scene.wholeHeight}px`;
    this.#showCursor();
    this.#address?.save();
  }

  #showControls(theme) {
    const [{ style }, colours] = [this.#element, this.#data.themes[theme]];
    for (const [name, colour] of Object.entries(colours)) style.setProperty(`--ofp-${name}`, colour);
    style.setProperty("--ofp-font", this.#data.style.font);
    style.colorScheme = theme;
    this.#pen.use(this.#data.style, colours);
    this.#controls.show(this.#data, this.state, colours);
  }

  #prepareToPrint() {
    const view = unpackView(this.#data, this.#viewName, false);
    this.#showControls("light");
    this.#controls.pages.replaceChildren(...printedPages(this.#data, view, this.#flags, this.#whole));
  }

  #endPrinting() {
    this.#controls.pages.replaceChildren();
    this.#refresh();
  }

  #moveCursor(cursor) {
    [this.#cursor, this.#showsCursorTip, this.#pointer] = [cursor, true, null];
    this.#reveal(cursor);
    this.#showCursor();
    setText(this.#controls.spoken, cursor ? tipOf(cursor) : "");
  }

  #showCursor() {
    setText(this.#controls.found, this.#highlight.count(this.#cursor?.bar));
    this.#redraw();
  }

  // A mouse has its own tooltip while it points, but a finger has left the screen.
  #pick(point) {
    const found = this.#scene.find(point.x, point.y, point.slack);
    this.#cursor = found?.bar || found?.isOnName ? { row: found.row, bar: found.bar } : null;
    this.#showsCursorTip = point.isTouch;
    this.#follow(found);
  }

  // Follows a bar's plate, or stops if it is followed already. A plate's own row has its colour, and stands for it.
  #follow(place) {
    const plate = (place?.bar ?? (place?.row.colour ? place.row.bars[0] : null))?.plates[0];
    const isRepeat = this.#followed.length === 1 && this.#followed[0] === plate;
    this.#followed = plate === undefined || isRepeat ? [] : [plate];
    this.#refresh();
  }

  #reveal(place) {
    const [[from, to], bar] = [this.#shownRange, place?.bar];
    if (bar && (bar.end <= from || bar.start >= to)) {
      const middle = (bar.start + Math.min(bar.end, bar.start + to - from)) / 2;
      this.zoomTo(middle - (to - from) / 2, middle + (to - from) / 2);
    }
    this.#revealRow(place?.row);
  }

  #revealRow(row) {
    const { head, height, top } = this.#scene;
    const room = height - head;
    if (row && (row.y - CAPTION < top || row.y + row.height > top + room)) {
      this.#controls.scroller.scrollTop = row.y - (room - row.height) / 2;
    }
  }

  #redraw() {
    this.#frame ||= requestAnimationFrame(() => {
      if (this.#view.isNarrow !== this.#isNarrow) this.#unpack();
      this.#frame = 0;
      const [scene, { isLit, path }] = [this.#scene, this.#highlight];
      this.#controls.sheet.style.height = `${scene.wholeHeight}px`;
      new Painter(this.#pen, scene, isLit).paint({ path, cursor: this.#cursor });
      this.#showTooltip(scene);
    });
  }

  #showTooltip(scene) {
    const [{ tooltip, canvas }, pointer] = [this.#controls, this.#pointer];
    const pointed = pointer && scene.find(pointer.x, pointer.y, pointer.slack);
    const cursorBox = this.#showsCursorTip && this.#cursor && scene.boxOf(this.#cursor);
    canvas.classList.toggle("ofp-pointing", Boolean(pointed?.bar?.plates.length));
    if (pointed?.bar || pointed?.isOnName) tooltip.show(tipOf(pointed), canvas, { ...pointer, height: 8 });
    else if (cursorBox) tooltip.show(tipOf(this.#cursor), canvas, cursorBox);
    else tooltip.hide();
  }
}

function tipOf({ row, bar }) {
  return (bar ?? row).tip;
}

globalThis.OfpChart = { mount: (element, data, options) => new Chart(element, data, options), matcher };
