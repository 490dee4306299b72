// The run's times as people read them, and other small pieces of wording.

import { run } from "./run.js";

const DATE = { weekday: "short", day: "numeric", month: "short" };
const TIME = { hour: "2-digit", minute: "2-digit", second: "2-digit" };
const formats = new Map();

function formatted(ticks, parts) {
  const { start, tick_seconds, zone } = run.status;
  if (formats.get(parts)?.zone !== zone) {
    formats.set(parts, { zone, format: new Intl.DateTimeFormat("en-GB", { ...parts, timeZone: zone }).format });
  }
  return formats.get(parts).format(Date.parse(start) + ticks * tick_seconds * 1000);
}

// As the chart and the service write it: `1h 5m`, or `2h 0m 30s`.
export function duration(ticks) {
  const seconds = Math.floor(ticks * run.status.tick_seconds);
  const parts = [`${Math.floor(seconds / 3600)}h`, `${Math.floor(seconds / 60) % 60}m`, `${seconds % 60}s`];
  return parts.join(" ").replace(/^(0[hm] )+|( 0[ms])+$/g, "");
}

export const dateAndTime = (ticks) =>
  run.status.start ? `${formatted(ticks, DATE)} ${formatted(ticks, TIME)}` : duration(ticks);

// The clock of a run that waits for its start stands at that start, which may be on another day.
export const today = () => run.status.start && run.status.phase !== "waiting" && formatted(run.status.now, DATE);

// A clock time has its date too, unless it is today in the laboratory.
export const time = (ticks) =>
  run.status.start && formatted(ticks, DATE) === today() ? formatted(ticks, TIME) : dateAndTime(ticks);

export const joined = (...parts) => parts.filter(Boolean).join(" · ");
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

// A name such as `plates[2]` keeps its spelling.
export const sentence = (text) => text.replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1));

const LONGEST_VALUE = 60;
const shortened = (text) => (text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text);
export const valuesByPort = (values = {}) =>
  joined(...Object.entries(values).map(([port, value]) => `${port}: ${shortened(JSON.stringify(value))}`));
