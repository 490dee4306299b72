// The lists under the chart: the work, the plates, the machines and the jobs.

import * as commands from "./commands.js";
import { logsButton } from "./logs.js";
import { drawList } from "./rows.js";
import { run } from "./run.js";
import { showInChart } from "./schedule.js";
import { matching } from "./search.js";
import { counted, duration, joined, sentence, time } from "./words.js";

export function drawLists() {
  const { running, next, next_count, plates, machines, jobs } = run.status;
  const isDelivered = (plate) => plate.state === "delivered";
  drawList("running", matching([...running].sort((one, other) => one.rest - other.rest).map(runningRow)));
  const later = next_count - next.length;
  const note =
    later > 0 && (run.isSearching ? `The ${later} latest pieces of work are not searched.` : `And ${later} more.`);
  drawList("next", matching(next.map(nextRow)), { note });
  drawList("plates", matching([...plates].sort((one, other) => isDelivered(one) - isDelivered(other)).map(plateRow)));
  drawList("machines", matching(machines.map(machineRow)));
  drawList("jobs", matching(jobs.map(jobRow)));
}

function runningRow(one) {
  const holder = one.claimant ?? (one.rest ? "ends by itself" : !one.executor && "not claimed");
  const isByHand = !one.executor || one.overdue;
  const endings = () =>
    one.rest ? [isByHand && commands.enterReadings(one), commands.endEarly(one)] : [isByHand && commands.done(one)];
  return {
    key: `${one.work} ${one.attempt}`,
    time: time(one.start),
    text: sentence(one.text),
    badges: [one.overdue && "overdue"],
    details: [joined(one.attempt > 1 && `attempt ${one.attempt}`, `due at ${time(one.due)}`, holder)],
    actions: () => [...endings(), isByHand && commands.failed(one), logsButton(one)],
  };
}

function nextRow(one) {
  return {
    key: one.work,
    time: run.status.has_times && time(one.start),
    text: sentence(one.text),
    badges: [one.assumed && "assumed"],
    details: [one.blocked && `Waits, as ${one.blocked}`],
    actions: () => [one.kind === "processing" && !one.batch.length && commands.skip(one, "quiet")],
  };
}

function plateRow(one) {
  const isAtRest = one.state !== "running";
  return {
    key: one.plate,
    text: one.title,
    badges: [one.state],
    details: [
      joined(
        `${!isAtRest && one.spots.length > 1 ? "going from" : "on"} ${one.where}`,
        one.next && `next step ${one.next_step}`,
      ),
    ],
    actions: () => [
      showInChart("Show", one.title, [one.plate]),
      one.next && commands.skip({ work: one.next, title: one.next_title, wanted: one.wanted }, "quiet"),
      isAtRest && one.state !== "delivered" && commands.move(one, "quiet"),
      isAtRest && commands.remove(one, "quiet"),
    ],
  };
}

function machineRow({ id, kind, state, until, outage, has_failed, doing, resting, spots, spots_taken, set_up_for }) {
  const [known, unknown] = kind === "device" ? ["in state", "state unknown"] : ["at", "place unknown"];
  const detail = joined(
    until && `until ${time(until)}`,
    has_failed && "its setup has failed",
    doing,
    resting && `${counted(resting, "plate")} resting`,
    spots > 1 ? `${spots_taken} of ${spots} spots taken` : spots_taken > 0 && "its spot is taken",
    set_up_for === null ? unknown : set_up_for && `${known} ${set_up_for}`,
  );
  const actions = () => (outage ? [commands.up(id), commands.endOutage(id)] : [commands.down(id)]);
  return { key: id, text: id, badges: [state], details: [detail], actions };
}

function jobRow(job) {
  const detail = joined(
    `${job.done} of ${counted(job.steps, "step")} done`,
    job.priority && `priority ${job.priority}`,
    job.end !== null && `${job.state === "finished" ? "finished" : "finishes"} at ${time(job.end)}`,
    job.due !== null && `due at ${time(job.due)}`,
    job.late_by && `late by ${duration(job.late_by)}`,
  );
  return {
    key: job.id,
    text: job.id,
    badges: [job.state === "failed" ? "has a failure" : job.state, job.late_by && "late"],
    progress: { max: job.steps || 1, value: job.done },
    details: [detail],
    actions: () => [job.state !== "leaving" && commands.withdraw(job.id)],
  };
}
