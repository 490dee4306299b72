// The words for one bar or row, beside it and within the chart.

const TIP_GAP = 10;

class Tooltip {
  element = part("div", "tip", { role: "tooltip", hidden: "" });
  #text = "";

  hide() {
    this.element.hidden = true;
  }

  // `box` is where the bar or the pointer is on the canvas. The tooltip goes below it if there is room, or else above.
  show(text, canvas, box) {
    const { element } = this;
    if (text !== this.#text) {
      const [heading, ...rest] = (this.#text = text).split("\n");
      element.replaceChildren(make("b", {}, heading), rest.join("\n"));
    }
    element.hidden = false;
    const [chart, sheet] = [element.parentElement, canvas].map((one) => one.getBoundingClientRect());
    const [x, y] = [sheet.left - chart.left + box.x, sheet.top - chart.top + box.y];
    const [below, above] = [y + box.height + TIP_GAP, y - TIP_GAP - element.offsetHeight];
    const foot = Math.min(chart.height, innerHeight - chart.top);
    element.style.top = `${below + element.offsetHeight <= foot || above < 0 ? below : above}px`;
    element.style.left = `${Math.max(4, Math.min(x, chart.width - element.offsetWidth - 4))}px`;
  }
}
