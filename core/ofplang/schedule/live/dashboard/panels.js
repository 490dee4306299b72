// The rows of each panel. `page` is what they need of the dashboard: the clock, the controls and the logs.

import { button, make, span } from "./dom.js";

const TONES = {
  good: ["finished", "completed", "running", "busy"],
  bad: [
    ...["failed", "overdue", "at_risk", "refill_failed", "setup_failed", "stalled", "down", "offline"],
    ...["no_plan", "limit_missed", "worker_crashed", "refused", "report_refused"],
  ],
  heed: [
    ...["paused", "stopping", "leaving", "blocked", "retried", "skipped", "confirm", "attend", "clear", "late"],
    "limit_unprotected",
  ],
};

export const toneOf = (word) => Object.keys(TONES).find((tone) => TONES[tone].includes(word)) ?? "";
const badge = (word) => span(`badge ${toneOf(word)}`, word);
const lines = (first, ...rest) => span("lines", first, ...rest.map((line) => line && span("muted", line)));
const row = (className, ...cells) => make("li", { className }, ...cells);
const ofJob = (page, one) => page.hasSeveralJobs() && one.job && `job ${one.job}`;
const joined = (...parts) => parts.filter(Boolean).join(" · ");

const unreported = (wanted = []) => wanted.filter((reading) => !reading.known);

const LONGEST_READING = 60;
const shortened = (text) => (text.length > LONGEST_READING ? `${text.slice(0, LONGEST_READING)}…` : text);
const readingsOf = ({ outputs }) =>
  joined(...Object.entries(outputs).map(([port, value]) => `${port}: ${shortened(JSON.stringify(value))}`));

function logsButton(page, work, attempt) {
  return button("Logs", `of ${work}, attempt ${attempt}`, () => page.showLogs(work, attempt), "quiet");
}

// Each command carries the attempt or the spot that was on the screen, so a stale one is refused.
function endingButtons(page, { work, attempt, rest, wanted: all }) {
  const wanted = unreported(all);
  const [subject, meant] = [`${work}, attempt ${attempt}`, { work, attempt }];
  const cutShort = `End the rest ${work} now, before its time has passed?`;
  return [
    rest && wanted.length > 0 && page.control("Readings", subject, "done", meant, { wanted }),
    rest
      ? page.control("End early", subject, "done", { ...meant, early: true }, { question: cutShort, wanted })
      : page.control("Done", subject, "done", meant, { className: "primary", wanted }),
    page.control("Failed", subject, "fail", meant, { question: `Has ${subject} failed, and stopped moving?` }),
  ];
}

function skipButton(page, { work, attempt, wanted: all }, className) {
  const wanted = all.filter((reading) => reading.needed);
  const question = `Skip ${work}? Its plates go on without it. Give a reason for the record:`;
  const subject = attempt ? `${work}, attempt ${attempt}` : work;
  return page.control("Skip", subject, "skip", { work, attempt }, { question, field: "message", wanted, className });
}

function acceptButton(page, { work, attempt, wanted }) {
  const question = `Is the plate of ${work} the right one, whatever was read? Give a reason for the record:`;
  const options = { question, field: "message", wanted: unreported(wanted) };
  return page.control("Accept", `${work}, attempt ${attempt}`, "accept", { work, attempt }, options);
}

function plateButtons(page, { plate, spots, state }, className) {
  const [subject, seen] = [`${plate} from ${spots[0]}`, { plate, origin: spots[0] }];
  const moved = `On which spot have you put ${plate}? Give it as device.spot:`;
  const removed = `Have you taken ${plate} out for good? No more of its steps will run. Give a reason for the record:`;
  return [
    state !== "delivered" && page.control("Move", subject, "move", seen, { question: moved, field: "spot", className }),
    page.control("Remove", subject, "remove", seen, { question: removed, field: "message", className }),
  ];
}

function withdrawButton(page, job) {
  const question = `Withdraw job ${job}? No more of it will run, and its delivered outputs count as taken away.`;
  return page.control("Withdraw", `job ${job}`, "withdraw", { job }, { question });
}

export function toDoRow(page, item) {
  const { work, attempt, spot, since } = item;
  const retry = (question) =>
    page.control("Retry", `${work}, attempt ${attempt}`, "retry", { work, attempt }, { question });
  const endOrLook = () => [...endingButtons(page, item), logsButton(page, work, attempt)];
  const buttons = {
    confirm: () => endingButtons(page, item),
    overdue: endOrLook,
    report_refused: endOrLook,
    clear: () => [
      page.control("Cleared", `${spot}, taken at ${since}`, "clear", { spot, since }, { className: "primary" }),
    ],
    refill_failed: () => [retry(`Can ${work} be done now?`), logsButton(page, work, attempt)],
    setup_failed: () => [retry(`Is the machine of ${work} ready to go on?`), logsButton(page, work, attempt)],
    failed: () => [
      retry(`Is everything back as ${work} found it?`),
      item.can_be_accepted && acceptButton(page, item),
      item.can_be_skipped && skipButton(page, item),
      ...(item.plates.length === 1 ? plateButtons(page, item.plates[0]) : []),
      logsButton(page, work, attempt),
    ],
  }[item.kind]?.();
  const until = "until" in item && `Now, until ${page.time(item.until)}`;
  const detail = joined("at" in item && `At ${page.time(item.at)}`, until, item.detail);
  return row(`card ${toneOf(item.kind)}`, lines(item.text, detail), buttons && span("actions", ...buttons));
}

export const missRow = (text) => row("card bad", lines(text, "A missed limit"));
export const unprotectedRow = (text) => row("card heed", lines(text, "Late work may break this limit"));

export function jobRow(page, job) {
  const progress = make("progress", { max: job.steps || 1, value: job.done });
  const detail = joined(
    `${job.done} of ${job.steps} steps`,
    job.priority && `priority ${job.priority}`,
    job.end !== null && `ends at ${page.time(job.end)}`,
    job.due !== null && `due at ${page.time(job.due)}`,
    job.late_by && `late by ${page.duration(job.late_by)}`,
  );
  const title = span("title", make("b", {}, job.id), badge(job.state), job.late_by && badge("late"));
  return row("", span("lines", title, progress, span("muted", detail)), withdrawButton(page, job.id));
}

export function plateRow(page, one) {
  const title = span("title", make("b", {}, one.plate), badge(one.state));
  const detail = joined(one.barcode, `on ${one.spots.join(" or ")}`, one.next && `next ${one.next.split("/")[1]}`);
  const atRest = one.state === "running" ? [] : plateButtons(page, one, "quiet");
  const skip = one.next && skipButton(page, { work: one.next, wanted: one.wanted }, "quiet");
  return row("", lines(title, detail), skip, ...atRest);
}

export function machineRow(page, { id, kind, state, until, outage, work, spots, spots_taken, set_up_for }) {
  const question = `Take ${id} out of service? Work that is running on it goes on.`;
  const action = outage
    ? page.control("Up", id, "up", { machine: id })
    : page.control("Down", id, "down", { machine: id }, { question });
  const [known, unknown] = kind === "device" ? ["in state", "state unknown"] : ["at", "place unknown"];
  const detail = joined(
    until && `until ${page.time(until)}`,
    spots && `${spots_taken} of ${spots} spots taken`,
    set_up_for === null ? unknown : set_up_for && `${known} ${set_up_for}`,
    work,
  );
  return row("", lines(span("title", make("b", {}, id), badge(state)), detail), action);
}

export function runningRow(page, one) {
  const holder = one.executor ? "" : (one.claimant ?? (one.rest ? "ends by itself" : "on offer"));
  const detail = joined(
    ofJob(page, one),
    one.attempt > 1 && `attempt ${one.attempt}`,
    `due at ${page.time(one.due)}`,
    one.overdue && "overdue",
    holder,
  );
  const [readings, done, failed] = endingButtons(page, one);
  const buttons = !one.executor || one.overdue ? [readings, done, failed] : one.rest ? [done] : [];
  const cells = [span("time", page.time(one.start)), lines(one.text, detail)];
  return row("", ...cells, ...buttons, logsButton(page, one.work, one.attempt));
}

export function nextRow(page, one) {
  const cells = [span("time", page.time(one.start)), lines(one.text, joined(ofJob(page, one), one.blocked))];
  const isOneStep = one.kind === "processing" && !one.batch.length;
  return row("", ...cells, isOneStep && skipButton(page, one, "quiet"));
}

export function attemptRow(page, one) {
  const detail = joined(ofJob(page, one), one.attempt > 1 && `attempt ${one.attempt}`, readingsOf(one), one.message);
  const cells = [span("time", page.time(one.start)), lines(one.text, detail), badge(one.status)];
  const { work, attempt } = one;
  const question = `Do ${work} again? Its plates are fetched back for it. Give a reason for the record:`;
  const options = { question, field: "message", className: "quiet" };
  const redo =
    one.kind === "processing" &&
    one.status === "completed" &&
    page.control("Redo", `${work}, attempt ${attempt}`, "redo", { work, attempt }, options);
  return row("", ...cells, redo, logsButton(page, work, attempt));
}

export function eventRow(page, { seq, time, wall, kind, text, sender, data }) {
  const when = make("span", { className: "time", title: `Event ${seq}, ${wall}` }, page.time(time));
  const words = span(toneOf(kind) === "bad" ? "alarm" : "", text);
  return row("", when, lines(words, sender), data.attempt && logsButton(page, data.work, data.attempt));
}
