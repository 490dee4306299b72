// One search for all the lists under the chart. It reads what their rows show, and finds it as the chart's does.

import { byId } from "./dom.js";
import { textOf } from "./rows.js";

export function matching(rows) {
  const query = byId("search").value.trim();
  byId("details").classList.toggle("searching", query !== "");
  if (!query) return rows;
  const matches = OfpChart.matcher(query, rows.map(textOf));
  return rows.filter((row) => matches(textOf(row)));
}
