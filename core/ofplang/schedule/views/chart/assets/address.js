// Keeps a chart's view, zoom, search and followed plates in the page's address, after the `#`.

const ADDRESS_KEYS = ["view", "zoom", "search", "follow"];
const ADDRESS_DELAY = 400; // Safari allows a page 100 changes of its address in 30 seconds

class Address {
  #timer = 0;
  #firstView;
  #stateOf;

  // `stateOf` gives `{view, range, query, followed}`. The view that a chart opens on needs no mention.
  constructor(firstView, stateOf) {
    [this.#firstView, this.#stateOf] = [firstView, stateOf];
  }

  // Anyone can write an address, so what makes no sense in it is passed over.
  read(views) {
    const given = new URLSearchParams(location.hash.slice(1));
    const range = (given.get("zoom") ?? "").split("_").map(Number);
    return {
      view: views.includes(given.get("view")) ? given.get("view") : this.#firstView,
      range: range.length === 2 && range.every(Number.isFinite) && range[0] < range[1] ? range : null,
      query: given.get("search") ?? "",
      followed: given.getAll("follow"),
    };
  }

  save() {
    this.#timer ||= setTimeout(() => this.#write(), ADDRESS_DELAY);
  }

  stop() {
    clearTimeout(this.#timer);
  }

  #write() {
    this.#timer = 0;
    const { view, range, query, followed } = this.#stateOf();
    const own = new URLSearchParams();
    if (view !== this.#firstView) own.set("view", view);
    if (range) own.set("zoom", range.map((time) => Number(time.toFixed(2))).join("_"));
    if (query) own.set("search", query);
    for (const plate of followed) own.append("follow", plate);
    const pairs = location.hash.slice(1).split("&");
    const others = pairs.filter((pair) => !ADDRESS_KEYS.includes(pair.split("=")[0]));
    // In full, since a notebook's frame would take a bare `#...` to mean the notebook's own address, and refuse it.
    const address = new URL(location.href);
    address.hash = [...others, own.toString()].filter(Boolean).join("&");
    if (address.href !== location.href) history.replaceState(history.state, "", address);
  }
}
