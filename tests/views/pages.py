"""Opens the interactive chart in a browser, and reads what its canvas shows."""

import pytest

from ofplang.schedule.views.chart.style import PALETTE

# Keeps the texts and the counts of shapes and cursor rings in the latest frame, and the texts painted for paper.
SPY = """
window.printed = [];
const pen = CanvasRenderingContext2D.prototype;
const watch = (name, note) => {
  const real = pen[name];
  pen[name] = function (...given) {
    if (this.canvas.closest(".ofp-scroller")) note(this, ...given);
    else if (name === "fillText") printed.push(given[0]);
    real.apply(this, given);
  };
};
watch("clearRect", () => { window.frame = { texts: [], shapes: 0, rings: 0 }; });
watch("stroke", (context) => { frame.rings += context.lineWidth === 2.5; });
for (const name of ["fillRect", "fill"]) watch(name, () => { frame.shapes += 1; });
watch("fillText", (context, text, x, y) => {
  const ink = context.measureText(text);
  const box = [x - ink.actualBoundingBoxLeft, y - ink.actualBoundingBoxAscent,
               x + ink.actualBoundingBoxRight, y + ink.actualBoundingBoxDescent];
  if (text) frame.texts.push({ text, x, y, box });
});
"""


@pytest.fixture
def show(page, tmp_path):
    page.add_init_script(SPY)

    def open_page(html):
        (tmp_path / "chart.html").write_text(html, encoding="utf-8")
        page.goto((tmp_path / "chart.html").as_uri())
        return page

    return open_page


def frame(tab):
    return tab.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(frame))))")


def words(tab):
    return [text["text"] for text in frame(tab)["texts"]]


def state(tab):
    return tab.evaluate("ofpChart.state")


def place(tab, label):
    """Where on the page a label of the canvas is."""
    text = next(text for text in frame(tab)["texts"] if text["text"] == label)
    canvas = tab.locator(".ofp-scroller canvas").bounding_box()
    return canvas["x"] + text["x"], canvas["y"] + text["y"]


def colours(tab):
    """The palette's colours that are on the canvas at full strength."""
    frame(tab)
    found = tab.evaluate("""() => {
        const canvas = document.querySelector(".ofp-scroller canvas");
        const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
        return [...new Set(new Uint32Array(pixels.buffer))];
    }""")
    opaque = {"#" + pixel.to_bytes(4, "little")[:3].hex() for pixel in found if pixel >> 24 == 255}
    return [colour for colour in PALETTE if colour in opaque]
