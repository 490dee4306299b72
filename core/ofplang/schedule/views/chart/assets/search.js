// Finds what a query names: among bars, in their tooltips and in whatever the chart writes on or beside them.

const PLATE_AND_NAME = /(?<!\S)plates?(?:\s+#?|(?=\d))(\S+)/gi;

function findBars(data, bars, query) {
  const titles = new Map(data.plate_ids.map((id, place) => [id, data.plates[place]]));
  const matches = matcher(query, bars.map(wordsOf));
  return bars.filter((bar) => matches(wordsOf(bar), bar.plates.map((id) => titles.get(id)).join("\n")));
}

function wordsOf(bar) {
  bar.words ??= [bar.tip, ...bar.labels, bar.look.meaning, bar.row.tip].join("\n");
  return bar.words;
}

// Gives a test of a text, which every part of the query must fit. `plate 5` is one part, and any other word is one.
// `texts` are all those that are searched. A text's plates may be given apart from it, if it also mentions others.
function matcher(query, texts = []) {
  const names = [...query.matchAll(PLATE_AND_NAME)].map(([, name]) => name);
  const words = query.replace(PLATE_AND_NAME, " ").split(/\s+/).filter(Boolean);
  const ofPlates = names.map((name) => (/^\d+$/.test(name) ? plateNumber(name) : wordPattern(name, texts)));
  const ofWords = words.map((word) => wordPattern(word, texts));
  return (text, plates = text) => ofPlates.every((one) => one.test(plates)) && ofWords.every((one) => one.test(text));
}

// As in `plates[5]`, `Each/5/Fetch.plate`, `plate_5`, or a barcode `(5)`.
function plateNumber(digits) {
  return new RegExp(`\\[${digits}\\]|/${digits}/\\S*\\.|plate[_-]?${digits}(?!\\d)|\\(${digits}\\)`, "i");
}

// Part of a word will do only if no text has the whole word, so `s1` does not find `s10`, but `incub` finds `incubate`.
function wordPattern(word, texts) {
  const escaped = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const whole = new RegExp(`(?<![\\p{L}\\p{N}])${escaped}(?![\\p{L}\\p{N}])`, "iu");
  return texts.some((text) => whole.test(text)) ? whole : new RegExp(escaped, "iu");
}

// A move has a bar on its arm and on both its bays, but is one match.
function distinct(bars) {
  const seen = new Set();
  return bars.filter((bar) => !seen.has(identity(bar)) && seen.add(identity(bar)));
}

function identity(bar) {
  return `${bar.start} ${bar.tip}`;
}
