// Paints the whole of a view for paper, as pictures that each fit a page and have their own axis.

const PRINT_WIDTH = 940;
const PRINT_HEIGHT = 520; // under the headline, on a landscape page of A4 or Letter
const PRINT_DENSITY = 2;

function printedPages(data, view, flags, [from, to]) {
  const pages = [];
  for (let top = 0; top < view.height; ) {
    const pen = new Pen(make("canvas")).use(data.style, data.themes.light);
    const scene = new Scene(pen, { data, view, flags, from, to, top, width: PRINT_WIDTH, room: PRINT_HEIGHT });
    const last = view.rows.findLast((row) => row.tip && scene.y(row.y + row.height) <= scene.height + 0.5);
    top = last.y + last.height;
    scene.height = scene.y(top);
    new Painter(pen, scene).paint({ density: PRINT_DENSITY });
    Object.assign(pen.canvas.style, { width: "100%", height: "auto" });
    pages.push(pen.canvas);
  }
  return pages;
}
