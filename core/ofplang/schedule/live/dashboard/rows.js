// A row of any list: `{key, time, text, badges, details, tone, actions}`. `actions` makes its buttons when it is drawn.

import { byId, fill, make, span } from "./dom.js";
import { counted } from "./words.js";

const MOST_ROWS = 100;
const TONES = {
  good: ["finished", "completed", "running", "busy"],
  bad: [
    "failed",
    "overdue",
    "at_risk",
    "refill_failed",
    "setup_failed",
    "stalled",
    "down",
    "out of date",
    "missed",
    "has a failure",
    "no_plan",
    "limit_missed",
    "worker_crashed",
    "refused",
    "report_refused",
  ],
  heed: ["paused", "stopping", "leaving", "blocked", "confirm", "attend", "clear", "late", "limit_unprotected"],
};

export const toneOf = (word) => Object.keys(TONES).find((tone) => TONES[tone].includes(word)) ?? "";

// All that a row shows, for the search.
export const textOf = ({ time, text, badges = [], details = [] }) =>
  [time, text, ...badges, ...details].filter(Boolean).join(" | ");

// A `note` ends the list.
export function drawList(id, rows, { most = MOST_ROWS, note } = {}) {
  const last = [rows.length > most && `And ${counted(rows.length - most, "other")}.`, note].filter(Boolean).join(" ");
  fill(byId(id), [...rows.slice(0, most).map(element), last && make("li", { key: "note", className: "muted" }, last)]);
}

function element({ key, time, text, badges = [], details = [], tone = "", progress, actions = () => [] }) {
  const title = span("title", text, ...badges.filter(Boolean).map((word) => span(`badge ${toneOf(word)}`, word)));
  const bar = progress && make("progress", progress);
  bar?.setAttribute("aria-hidden", "true"); // a detail says the same
  const lines = span("lines", title, bar, ...details.filter(Boolean).map((line) => span("muted", line)));
  const buttons = actions().filter(Boolean);
  const cells = [time && make("span", { key: "time", className: "time" }, time), lines];
  const last = buttons.length > 0 && make("span", { key: "actions", className: "actions" }, ...buttons);
  return make("li", { key: key ?? text, className: tone }, ...cells, last);
}
