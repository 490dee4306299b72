// One search for all the lists under the chart. It reads what their rows show, and finds it as the chart's does.

import { byId } from "./dom.js";
import { textOf } from "./rows.js";
import { run } from "./run.js";

export function matching(rows) {
  byId("details").classList.toggle("searching", run.isSearching);
  if (!run.isSearching) return rows;
  const texts = rows.map(textOf);
  const matches = OfpChart.matcher(byId("search").value, texts);
  return rows.filter((_, place) => matches(texts[place]));
}
