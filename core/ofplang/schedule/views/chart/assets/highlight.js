// Which bars of a view stand out: those of the followed plates that the search also finds.

class Highlight {
  constructor(data, view, followed, query) {
    const plates = new Set(followed);
    const chosen = plates.size ? view.bars.filter((bar) => bar.plates.some((plate) => plates.has(plate))) : view.bars;
    const isSearching = query.trim() !== "";
    const found = isSearching ? findBars(data, chosen, query) : chosen;
    const lit = found === view.bars ? null : new Set(found);
    this.isLit = (bar) => !lit || lit.has(bar);
    this.followed = plates.size ? chosen : [];
    this.path = plates.size === 1 ? chosen.filter((bar) => bar.isStep) : [];
    this.matches = isSearching ? distinct(found) : null;
  }

  // -1 if the bar is no match.
  placeOf(bar) {
    return bar && this.isLit(bar) ? this.matches.findIndex((match) => identity(match) === identity(bar)) : -1;
  }

  // The match after that bar, or before it if `places` is -1. The last is followed by the first.
  nextMatch(bar, places) {
    if (!this.matches?.length) return undefined;
    const place = this.placeOf(bar);
    return this.matches.at(place < 0 ? Math.min(places, 0) : (place + places) % this.matches.length);
  }

  count(bar) {
    if (!this.matches) return "";
    const place = this.placeOf(bar);
    return place < 0 ? `${this.matches.length} found` : `${place + 1} of ${this.matches.length}`;
  }
}
