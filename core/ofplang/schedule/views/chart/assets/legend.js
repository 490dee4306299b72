// Under the chart: a button for each job or plate in its colour, and the key to the looks.

const MOST_SWATCHES = 300;

class Legend {
  swatches = part("div", "legend", { role: "toolbar", "aria-label": "Follow a job or plate" });
  key = part("div", "key");
  #select;
  #entries = [];
  #shown = "";

  // The buttons are one stop for Tab, and the arrow keys move among them.
  constructor(select) {
    this.#select = select;
    this.swatches.addEventListener("focusin", (event) => this.#makeTabStop(event.target));
    this.swatches.addEventListener("keydown", (event) => {
      const buttons = this.#entries.map(({ element }) => element);
      const place = buttons.indexOf(event.target);
      const places = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: buttons.length - 1 };
      const next = buttons[places[event.key]];
      if (!next) return;
      next.focus();
      event.preventDefault();
    });
  }

  show(data, state, colours) {
    this.#showSwatches(data);
    const selected = new Set(state.selected);
    for (const { element, plates } of this.#entries) {
      element.ariaPressed = plates.some((plate) => selected.has(plate));
    }
    this.key.replaceChildren(...data.views[state.view].key.map((name) => lookSample(name, data, colours)));
  }

  #showSwatches(data) {
    const entries = data.legend
      .slice(0, MOST_SWATCHES)
      .map((entry) => ({ ...entry, plates: entry.plates.map((place) => data.plates[place]) }));
    const content = JSON.stringify([entries, data.legend.length]);
    if (content === this.#shown) return;
    const hadFocus = this.swatches.contains(document.activeElement);
    const stop = this.#entries.find(({ element }) => element.tabIndex === 0);
    const more = data.legend.length - entries.length;
    this.#shown = content;
    this.#entries = entries.map((entry) => ({ ...entry, element: this.#swatch(entry) }));
    this.swatches.replaceChildren(...this.#entries.map(({ element }) => element), more ? `and ${more} more` : "");
    this.swatches.hidden = !entries.length;
    const next = (this.#entries.find(({ name }) => name === stop?.name) ?? this.#entries[0])?.element;
    this.#makeTabStop(next);
    if (hadFocus) next?.focus();
  }

  #makeTabStop(stop) {
    for (const { element } of this.#entries) element.tabIndex = element === stop ? 0 : -1;
  }

  #swatch({ name, colour, plates }) {
    const patch = make("i");
    patch.style.background = colour;
    const element = button(name, () => this.#select(element.ariaPressed === "true" ? [] : plates), patch, name);
    return element;
  }
}

function lookSample(name, data, colours) {
  const look = data.looks[name];
  const pen = new Pen(make("canvas")).use(data.style, colours);
  const width = ["limit", "decision"].includes(name) ? look.least_width : 18;
  pen.clear(width + 2, 16);
  pen.shape(look, data.style.neutral, 1, 8 - 7 * look.thickness, width, 14 * look.thickness);
  return make("span", {}, pen.canvas, look.meaning);
}
