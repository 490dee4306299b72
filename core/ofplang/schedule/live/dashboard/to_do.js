// What a person must do, in the order that the service gives: most urgent first.

import * as commands from "./commands.js";
import { byId, fill, setText } from "./dom.js";
import { logsButton } from "./logs.js";
import { drawList, toneOf } from "./rows.js";
import { run } from "./run.js";
import { duration, joined, sentence, time, valuesByPort } from "./words.js";

const ending = (item) => [commands.done(item), commands.failed(item)];
const endingOrLogs = (item) => [...ending(item), logsButton(item)];

const ACTIONS = {
  paused: () => [commands.resume("the run")],
  confirm: ending,
  late: (item) => (item.executor ? [logsButton(item)] : endingOrLogs(item)),
  overdue: endingOrLogs,
  report_refused: endingOrLogs,
  clear: (item) => [commands.cleared(item)],
  missed: (item) => [commands.acknowledge("Acknowledge", `that ${item.text}`, [item.miss])],
  down: (item) => [commands.up(item.machine), commands.endOutage(item.machine)],
  refill_failed: (item) => [commands.retry(item, "Make sure that it can be done now."), logsButton(item)],
  setup_failed: (item) => [commands.retry(item, "Make sure that the machine is ready to go on."), logsButton(item)],
  failed: (item) => [
    commands.retry(item, "Put everything back as the failed attempt found it first."),
    item.can_be_accepted && commands.accept(item),
    item.can_be_skipped && commands.skip(item),
    ...(item.plates.length === 1 ? [commands.move(item.plates[0]), commands.remove(item.plates[0])] : []),
    logsButton(item),
  ],
};

// Gives how many items need a person now.
export function drawToDo() {
  const items = run.status.to_do;
  const count = items.filter((item) => item.kind !== "coming").length;
  const misses = items.filter((item) => item.miss).map((item) => item.miss);
  setText(byId("to-do-count"), count ? String(count) : "");
  byId("to-do-count").className = `badge ${toneOf(items[0]?.kind)}`;
  fill(byId("to-do-controls"), [misses.length > 1 && commands.acknowledge("Acknowledge all", "missed limits", misses)]);
  drawList("to-do", items.map(row));
  return count;
}

function row(item) {
  return {
    key: [item.kind, item.work ?? item.miss ?? item.spot ?? item.text, item.attempt, item.since].join(" "),
    text: sentence(item.text),
    tone: toneOf(item.kind),
    details: [valuesByPort(item.inputs), when(item), item.limit && sentence(item.limit), item.detail],
    actions: () => ACTIONS[item.kind]?.(item) ?? [],
  };
}

function when({ kind, at, until, due, attempt }) {
  const { now, has_times } = run.status;
  if (kind === "coming") return has_times ? `Ahead, at ${time(at)}` : "Ahead";
  if (kind === "attend") return `Now, until ${time(until)}`;
  if (due === undefined) return "";
  const timing = now <= due ? `Now, to be done by ${time(due)}` : `Due at ${time(due)}, ${duration(now - due)} ago`;
  return joined(timing, attempt > 1 && `attempt ${attempt}`);
}
