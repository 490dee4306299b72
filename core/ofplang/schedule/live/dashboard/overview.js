// The top of the page: how the run stands, when it will finish, what has changed and what is late.

import * as commands from "./commands.js";
import { byId, fill, setText, span } from "./dom.js";
import { addJob } from "./new_job.js";
import { drawList, toneOf } from "./rows.js";
import { run } from "./run.js";
import { showInChart } from "./schedule.js";
import { counted, dateAndTime, duration, sentence, time } from "./words.js";

export function drawHeader(toDoCount) {
  const { status, isLive } = run;
  const phase = isLive ? status.phase : "out of date";
  document.title = `${toDoCount ? `(${toDoCount}) ` : ""}${status.run}: ${phase}`;
  setText(byId("name"), status.run);
  setText(byId("phase"), phase);
  byId("phase").className = `badge ${toneOf(phase)}`;
  setText(byId("clock"), `${status.phase === "waiting" ? "Starts " : ""}${dateAndTime(status.now)}`);
  fill(byId("finish"), [span("", isLive ? finish(status) : ""), span("muted", rehearsal(status))]);
  fill(byId("controls"), [addJob(), commands.pause(), commands.resume(), commands.stop()]);
  byId("read-only").hidden = status.role === "control";
}

function finish({ finish, phase, assumed }) {
  if (finish.reason) return `No finish time, as ${finish.reason}`;
  if (finish.time === null) return "";
  const condition = assumed ? `, if ${counted(assumed, "decision")} ${assumed === 1 ? "goes" : "go"} as assumed` : "";
  return `${phase === "finished" ? "Finished" : "Finishes"} at ${time(finish.time)}${condition}`;
}

function rehearsal({ is_simulated, speed }) {
  const pace = speed === 1 ? "" : ` at ${speed}× speed`;
  return is_simulated || pace ? `${is_simulated ? "Simulated" : "Rehearsed"}${pace}` : "";
}

export function drawChanges() {
  const row = (change) => ({
    key: String(change.seq),
    text: `At ${time(change.time)}, ${change.reason}`,
    details: change.effect.map(sentence),
    actions: () => [showInChart("Show", `the plates that moved at ${time(change.time)}`, change.plates)],
  });
  drawList("changes", run.status.changes.map(row));
}

export function drawLate() {
  const { late, running, to_do, now, limits_missed, limits_unprotected } = run.status;
  const lateness = ({ title, due }) => (now > due ? `${title} is ${duration(now - due)} late` : `${title} is overdue`);
  const lateWork = running.filter((one) => one.is_late);
  const atRisk = to_do.filter((item) => item.kind === "at_risk");
  const rows = (texts, tone) => texts.map((text) => ({ text: sentence(text), tone }));
  drawList("late", [
    ...lateWork.map((one) => ({ key: one.work, text: sentence(lateness(one)), tone: "heed" })),
    ...rows(late, "heed"),
    ...rows(
      atRisk.map((item) => item.text),
      "bad",
    ),
    ...rows(limits_missed, "bad"),
    ...rows(limits_unprotected, "muted"),
  ]);
}
