// Finds the bars that a query names, in their tooltips and in whatever the chart writes on or beside them.

const PLATE_AND_NAME = /(?<!\S)plates?(?:\s+#?|(?=\d))(\S+)/g;

// Every part of the query must fit. `plate 5` is one part, and any other word is one.
function findBars(data, bars, query) {
  const text = query.toLowerCase();
  const plates = [...text.matchAll(PLATE_AND_NAME)].map(([, name]) => platesCalled(data, name));
  let found = bars.filter((bar) => plates.every((ids) => bar.plates.some((id) => ids.has(id))));
  for (const word of text.replace(PLATE_AND_NAME, " ").split(/\s+/).filter(Boolean)) {
    const fits = wordTest(word, bars);
    found = found.filter((bar) => fits(wordsOf(bar)));
  }
  return found;
}

// A number is the whole of one in the plate's name, or the whole of its barcode.
function platesCalled(data, name) {
  const titles = data.plates.map((title) => title.toLowerCase());
  if (!/^\d+$/.test(name)) {
    const isWhole = wholeWord(name);
    const fits = titles.some(isWhole) ? isWhole : (title) => title.includes(name);
    return new Set(data.plate_ids.filter((_, place) => fits(titles[place])));
  }
  const hasNumber = (id) => id.slice(id.indexOf("/")).match(/\d+/g)?.includes(name);
  return new Set(data.plate_ids.filter((id, place) => hasNumber(id) || titles[place].endsWith(`(${name})`)));
}

// Part of a word will do only if no bar has the whole word, so `s1` does not find `s10`, but `incub` finds `incubate`.
function wordTest(word, bars) {
  const isWhole = wholeWord(word);
  return bars.some((bar) => isWhole(wordsOf(bar))) ? isWhole : (words) => words.includes(word);
}

function wholeWord(word) {
  const escaped = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])${escaped}(?![\\p{L}\\p{N}])`, "u");
  return (words) => pattern.test(words);
}

function wordsOf(bar) {
  bar.words ??= [bar.tip, ...bar.labels, bar.look.meaning, bar.row.tip].join("\n").toLowerCase();
  return bar.words;
}

// A move has a bar on its arm and on both its bays, but is one match.
function distinct(bars) {
  const seen = new Set();
  return bars.filter((bar) => !seen.has(identity(bar)) && seen.add(identity(bar)));
}

function identity(bar) {
  return `${bar.start} ${bar.tip}`;
}
