// The elements of a chart: its headline, its buttons and search box, and the canvas with what lies under it.

const HELP = [
  ["Mouse", "Drag to pan, and hold Ctrl and turn the wheel to zoom. Click a bar to follow its plate."],
  ["Touch", "Drag to pan, and pinch to zoom. Tap a bar to read it and follow its plate."],
  ["Keys", "Arrows go from bar to bar, and pan with Shift. Enter follows a plate, and Escape stops. + \u2212 0 zoom."],
  ["Search", "Type plate 5, a barcode or any words. Enter goes to the next match, and Shift+Enter to the one before."],
];

class Controls {
  summary = part("span", "summary");
  alert = part("span", "alert");
  title = part("div", "title");
  found = part("span", "found", { role: "status" });
  spoken = part("div", "spoken", { "aria-live": "polite" });
  search = part("input", "search", { type: "search", placeholder: "Find a plate or step", "aria-label": "Search" });
  canvas = make("canvas", { "aria-hidden": "true" });
  sheet = make("div", {}, this.canvas);
  scroller = part("div", "scroller", { tabindex: 0, role: "application", "aria-roledescription": "chart" }, this.sheet);
  pages = part("div", "pages");
  tooltip = new Tooltip();
  #views;
  #legend;

  constructor(element, chart, views, hasSummary) {
    this.#legend = new Legend((plates) => chart.select(plates));
    this.#views = new Map(views.map((name) => [name, viewButton(name, chart)]));
    const help = part("div", "help", { hidden: "" }, ...HELP.map(([to, how]) => make("p", {}, make("b", {}, to), how)));
    const headline = part("div", "headline", {}, this.title, this.summary, " ", this.alert);
    const tools = part(
      "div",
      "tools",
      {},
      part("div", "group", {}, ...this.#views.values()),
      zoomButtons(chart),
      this.#searchBox(chart),
      part("div", "group", {}, themeButton(chart), helpButton(help)),
    );
    headline.hidden = !hasSummary;
    const foot = part("div", "foot", {}, this.#legend.swatches, this.#legend.key);
    element.classList.add("ofp-chart");
    element.replaceChildren(headline, tools, help, this.scroller, this.pages, foot, this.tooltip.element, this.spoken);
  }

  show(data, state, colours) {
    const { title } = data.views[state.view];
    setText(this.title, title);
    setText(this.summary, data.summary);
    setText(this.alert, data.alert);
    this.scroller.ariaLabel = `${title}. The arrow keys go from bar to bar.`;
    if (this.search.value !== state.query) this.search.value = state.query;
    for (const [name, element] of this.#views) element.ariaPressed = name === state.view;
    this.#legend.show(data, state, colours);
  }

  #searchBox(chart) {
    this.search.addEventListener("input", () => chart.search(this.search.value));
    this.search.addEventListener("keydown", (event) => {
      if (event.key === "Enter") chart.showNextMatch(event.shiftKey ? -1 : 1);
    });
    const previous = button("Previous match", () => chart.showNextMatch(-1), "\u2039");
    const next = button("Next match", () => chart.showNextMatch(1), "\u203a");
    return make("div", { class: "ofp-group ofp-finder" }, this.search, this.found, previous, next);
  }
}

function viewButton(name, chart) {
  const word = name[0].toUpperCase() + name.slice(1);
  return button(`${word} view`, () => chart.setView(name), word);
}

function zoomButtons(chart) {
  return part(
    "div",
    "group",
    {},
    button("Zoom out", () => chart.zoom(0.5), "\u2212"),
    button("Zoom in", () => chart.zoom(2), "+"),
    button("Fit the whole plan", () => chart.zoomTo(-Infinity, Infinity), "Fit"),
  );
}

function themeButton(chart) {
  return button("Switch theme", () => chart.setTheme(chart.state.theme === "dark" ? "light" : "dark"), "\u25d0");
}

function helpButton(help) {
  const toggle = () => {
    help.hidden = !help.hidden;
    element.ariaExpanded = !help.hidden;
  };
  const element = button("How to use the chart", toggle, "?");
  element.ariaExpanded = false;
  return element;
}
