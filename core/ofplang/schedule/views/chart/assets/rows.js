// Unpacks one view of the data into rows and bars.

const CAPTION = 20;

// On a narrow screen each title gets a line of its own above its bars, which leaves the width to the time axis.
function unpackView(data, name, isNarrow) {
  const rows = [];
  let [y, heading, first] = [0, null, null];
  const add = (row) => {
    rows.push(Object.assign(row, { y }));
    y += row.height;
  };
  const lines = data.views[name].rows;
  lines.forEach((line, index) => {
    if (line.is_heading) heading = line;
    else if (line.title) first = line;
    const row = { ...line };
    row.bars = line.bars.map((packed) => unpackBar(data, packed, row));
    if (!line.is_heading) Object.assign(row, namesOf(line, first, heading));
    if (isNarrow && line.title && !line.is_heading) {
      const isAlone = lines[index + 1]?.title !== "";
      add({ ...line, height: CAPTION, bars: [], label: isAlone ? line.label : "", isCaption: true });
      Object.assign(row, { title: "", note: "", label: isAlone ? "" : line.label });
    }
    add(row);
  });
  const bars = rows.flatMap((row) => row.bars).sort(byTime);
  return { ...data.views[name], rows, bars, height: y, isNarrow };
}

function namesOf(line, first, heading) {
  const name = [first.title, line.label].filter(Boolean).join(" ");
  const figure = first.note && heading.note ? `${heading.note}: ${first.note}` : first.note;
  return { name: `${heading.title}\n${name}`, tip: [name, heading.title, figure].filter(Boolean).join("\n") };
}

function unpackBar(data, [start, end, y, height, look, colour, tip, labels, plates, isStep, freeUntil], row) {
  return {
    row,
    start,
    end,
    y,
    height,
    colour,
    isStep,
    freeUntil,
    tip: data.tips[tip],
    look: data.looks[look],
    labels: data.labels[labels],
    plates: plates.map((place) => data.plate_ids[place]),
  };
}

function byTime(one, other) {
  return one.start - other.start || one.end - other.end;
}
