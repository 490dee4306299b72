// The page's furniture around the canvas. Names reach it only as text, and styles only through the CSSOM.

const MOST_SWATCHES = 300;
const HINT = "Drag to pan \u00b7 Ctrl + wheel to zoom \u00b7 click a bar to follow its plate";

function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function button(label, action, ...children) {
  const element = make("button", { type: "button", "aria-label": label, title: label }, ...children);
  element.addEventListener("click", action);
  return element;
}

class Controls {
  #swatches = [];
  #legendShown = "";

  constructor(element, chart, views) {
    const part = (tag, name, attributes) => make(tag, { class: `ofp-${name}`, ...attributes });
    const group = (...children) => make("div", { class: "ofp-group" }, ...children);
    this.chart = chart;
    [this.summary, this.alert] = [part("span", "summary"), part("span", "alert")];
    [this.title, this.legend, this.key] = [part("div", "title"), part("div", "legend"), part("div", "key")];
    this.tip = part("div", "tip", { role: "tooltip", hidden: "" });
    this.found = part("span", "found", { role: "status" });
    this.search = part("input", "search", {
      type: "search",
      placeholder: "Find a plate, step or bay",
      "aria-label": "Search",
    });
    this.search.addEventListener("input", () => chart.search(this.search.value));
    this.search.addEventListener("keydown", (event) => event.key === "Enter" && chart.showNextMatch());
    this.views = new Map(
      views.map((name) => {
        const word = name[0].toUpperCase() + name.slice(1);
        return [name, button(`${word} view`, () => chart.setView(name), word)];
      }),
    );
    const zooms = group(
      button("Zoom out", () => chart.zoom(0.5), "\u2212"),
      button("Zoom in", () => chart.zoom(2), "+"),
      button("Fit the whole plan", () => chart.zoomTo(-Infinity, Infinity), "Fit"),
    );
    const theme = group(
      button("Switch theme", () => chart.setTheme(chart.state.theme === "dark" ? "light" : "dark"), "\u25d0"),
    );
    const tools = make(
      "div",
      { class: "ofp-tools" },
      group(...this.views.values()),
      group(this.search, this.found),
      zooms,
      theme,
    );
    this.canvas = make("canvas", { role: "img" });
    this.sheet = make("div", {}, this.canvas);
    this.scroller = make("div", { class: "ofp-scroller", tabindex: 0 }, this.sheet);
    const head = make("div", { class: "ofp-head" }, make("div", {}, this.title, this.summary, this.alert), tools);
    element.classList.add("ofp-chart");
    element.replaceChildren(head, this.scroller, this.legend, this.key, this.tip);
  }

  show(data, state, colours) {
    const view = data.views[state.view];
    this.title.textContent = view.title;
    this.summary.textContent = data.summary;
    this.alert.textContent = data.alert;
    this.canvas.setAttribute("aria-label", `${view.title}: ${data.summary}`);
    if (this.search.value !== state.query) this.search.value = state.query;
    for (const [name, element] of this.views) element.setAttribute("aria-pressed", name === state.view);
    this.#showLegend(data, new Set(state.selected));
    const samples = view.key.map((name) => this.#sample(name, data, colours));
    this.key.replaceChildren(...samples, make("span", { class: "ofp-hint" }, HINT));
  }

  showTip(text, event) {
    this.tip.hidden = !text;
    if (!text) return;
    const [heading, ...rest] = text.split("\n");
    this.tip.replaceChildren(make("b", {}, heading), rest.join("\n"));
    const beside = (at, size, room) => `${Math.max(0, at + 14 + size > room ? at - 14 - size : at + 14)}px`;
    Object.assign(this.tip.style, { left: 0, top: 0 });
    const left = beside(event.clientX, this.tip.offsetWidth, document.documentElement.clientWidth);
    Object.assign(this.tip.style, { left, top: beside(event.clientY, this.tip.offsetHeight, innerHeight) });
  }

  // An unchanged legend keeps its buttons, and with them the focus and its scroll.
  #showLegend(data, selected) {
    const entries = data.legend
      .slice(0, MOST_SWATCHES)
      .map((entry) => ({ ...entry, plates: entry.plates.map((i) => data.plates[i]) }));
    const content = JSON.stringify([entries, data.legend.length]);
    if (content !== this.#legendShown) {
      this.#legendShown = content;
      this.#swatches = entries.map((entry) => [this.#swatch(entry), entry.plates]);
      const more = data.legend.length - entries.length;
      this.legend.replaceChildren(...this.#swatches.map(([element]) => element), more ? `and ${more} more` : "");
    }
    for (const [element, plates] of this.#swatches) {
      element.setAttribute(
        "aria-pressed",
        plates.some((plate) => selected.has(plate)),
      );
    }
  }

  #swatch({ name, colour, plates }) {
    const patch = make("i");
    patch.style.background = colour;
    const element = button(name, () => this.chart.select(element.ariaPressed === "true" ? [] : plates), patch, name);
    return element;
  }

  #sample(name, data, colours) {
    const look = data.looks[name];
    const canvas = make("canvas");
    const width = ["limit", "decision"].includes(name) ? look.least_width : 22;
    const pen = sizeCanvas(canvas, width + 2, 16);
    paintShape(pen, look, data.style.neutral, colours, 1, 8 - 7 * look.thickness, width, 14 * look.thickness);
    return make("span", {}, canvas, look.meaning);
  }
}
