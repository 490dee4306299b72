// The button of each command. It sends the attempt or the spot that was on the screen, so a stale one is refused.

import { askAndSend, choiceField, readingFields, reasonField, timeField } from "./question.js";
import { run } from "./run.js";
import { control, notify, sendAndTell } from "./sending.js";
import * as service from "./service.js";

const subjectOf = ({ title, attempt }) => (attempt > 1 ? `${title}, attempt ${attempt}` : title);
const meant = ({ work, attempt }) => ({ work, attempt });
const unreported = (item) =>
  readingFields(
    (item.wanted ?? []).filter((one) => !one.known),
    item.work,
  );

// The fields are made at the click, so that each dialog starts empty.
const asking = (text, subject, name, body, question, className) =>
  control(text, subject, () => askAndSend(name, body, { confirmation: text, ...question() }), { className });

export function pause() {
  return control("Pause", "", () => sendAndTell("pause"), { isIdle: run.status.paused });
}

export function resume(subject = "") {
  const { paused } = run.status;
  return control("Resume", subject, () => sendAndTell("resume"), {
    isIdle: !paused,
    className: paused ? "primary" : "",
  });
}

export function stop() {
  const choices = { idle: "Once the running work has ended", now: "At once" };
  return asking("Stop", "", "stop", {}, () => ({
    title: "Stop the service?",
    note: "No more work starts until the run is served again, which takes a terminal.",
    fields: [choiceField("when_idle", "When", choices, (choice) => choice === "idle")],
    accepted: () => (run.isStopping = true),
  }));
}

// One click is enough for work that is a person's own and has no readings.
export function done(item) {
  const hasAHolder = item.claimant || item.executor || item.kind === "overdue";
  if (!hasAHolder && item.wanted.every((one) => one.known)) {
    return control("Done", subjectOf(item), () => sendAndTell("done", meant(item)), { className: "primary" });
  }
  const note = hasAHolder
    ? "Its instrument has not said so. Make sure that it has stopped, as other work will go on."
    : "";
  const question = () => ({ title: `Is ${item.title} done?`, note, fields: unreported(item) });
  return asking("Done", subjectOf(item), "done", meant(item), question, hasAHolder ? "" : "primary");
}

export function enterReadings(rest) {
  const question = () => ({ title: `Readings of ${rest.title}`, fields: unreported(rest), confirmation: "Save" });
  return rest.wanted.some((one) => !one.known) && asking("Readings", subjectOf(rest), "done", meant(rest), question);
}

export const endEarly = (rest) =>
  asking("End early", subjectOf(rest), "done", { ...meant(rest), early: true }, () => ({
    title: `End ${rest.title} now?`,
    note: "Its time has not passed. The record will say that it was cut short.",
    fields: [...unreported(rest), reasonField()],
  }));

export const failed = (item) =>
  asking("Failed", subjectOf(item), "fail", meant(item), () => ({
    title: `Has ${item.title} failed?`,
    note: "Make sure that the instrument has stopped moving.",
    fields: [reasonField("What went wrong")],
  }));

export const retry = (item, note) =>
  asking("Retry", subjectOf(item), "retry", meant(item), () => ({ title: `Retry ${item.title}?`, note }));

export const accept = (item) =>
  asking("Accept", subjectOf(item), "accept", meant(item), () => ({
    title: "Is it the right plate, whatever barcode was read?",
    note: `If so, ${item.title} counts as done.`,
    fields: [...unreported(item), reasonField()],
  }));

export const skip = (step, className) =>
  asking(
    "Skip",
    subjectOf(step),
    "skip",
    meant(step),
    () => ({
      title: `Skip ${step.title}?`,
      note: "Its plates go on without it.",
      fields: [
        ...readingFields(
          step.wanted.filter((one) => one.needed),
          step.work,
        ),
        reasonField(),
      ],
    }),
    className,
  );

export const redo = (step) =>
  asking(
    "Redo",
    subjectOf(step),
    "redo",
    meant(step),
    () => ({
      title: `Do ${step.title} again?`,
      note: "Its plates are fetched back for it.",
      fields: [reasonField()],
    }),
    "quiet",
  );

export function move({ plate, title, spots, where }, className) {
  const askWhere = (free) =>
    askAndSend(
      "move",
      { plate, origin: spots[0] },
      {
        title: `Where have you put ${title}?`,
        note: `The run has it on ${where}. Move it by hand first, and then say where it is.`,
        fields: [choiceField("spot", "Spot", { "": "", ...free }), reasonField()],
        confirmation: "It is there",
      },
    );
  const act = () => service.query("free-spots", { plate }).then(askWhere, (fault) => notify(fault.message));
  return control("Move", `${title} from ${where}`, act, { className });
}

export const remove = ({ plate, title, spots, where }, className) =>
  asking(
    "Remove",
    `${title} from ${where}`,
    "remove",
    { plate, origin: spots[0] },
    () => ({
      title: `Have you taken ${title} out for good?`,
      note: "No more of its steps will run, and its spot counts as free.",
      fields: [reasonField()],
    }),
    className,
  );

export const cleared = ({ spot, where, since }) =>
  control("Cleared", where, () => sendAndTell("clear", { spot, since }), { className: "primary" });

export const acknowledge = (text, subject, misses) =>
  control(text, subject, () => sendAndTell("acknowledge", { misses }));

export const down = (machine) =>
  asking("Down", machine, "down", { machine }, () => ({
    title: `Take ${machine} out of service?`,
    note: "Work that is running on it goes on. The rest is planned around the outage.",
    fields: [timeField("until", "Back in service", "When I say so")],
  }));

export const endOutage = (machine) =>
  asking("Set an end", `for the outage of ${machine}`, "down", { machine }, () => ({
    title: `When will ${machine} be back?`,
    note: "Work is planned on it from then on, and starts without a further word from you.",
    fields: [timeField("until", "Back in service")],
  }));

export const up = (machine) => control("Up", machine, () => sendAndTell("up", { machine }));

export const withdraw = (job) =>
  asking("Withdraw", `job ${job}`, "withdraw", { job }, () => ({
    title: `Withdraw job ${job}?`,
    note: "No more of it will run, and its delivered plates count as taken away.",
  }));
