// The dashboard follows the event stream, and asks for what has changed no faster than the service answers.

import { button, byId, fill } from "./dom.js";
import * as panels from "./panels.js";
import * as service from "./service.js";

const ROUTINE = ["started", "claimed", "reported", "completed", "retired"];
const HISTORY_PAGE = 60;
const LEAST_PAUSE_MS = 300;
const RECONNECT_MS = 2000;
const SECOND_CLICK = { ms: 3000, pixels: 12 };
const PLATES_SHOWN = 100;
const DATE_PARTS = { weekday: "short", day: "numeric", month: "short" };

let status, statusAt, chart, shownLogs, noticeTimer, lastClick;
let events = [];
let historyLength = HISTORY_PAGE;
let isConnected = false;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

const momentOf = (ticks) => new Date(Date.parse(status.start) + ticks * status.tick_seconds * 1000);
const dateOf = (ticks) => momentOf(ticks).toLocaleDateString("en-GB", { timeZone: status.zone, ...DATE_PARTS });
const timeOfDay = (ticks) => momentOf(ticks).toLocaleTimeString("en-GB", { timeZone: status.zone });
const dateAndTime = (ticks) => `${dateOf(ticks)} ${timeOfDay(ticks)}`;

const page = {
  duration(ticks) {
    const seconds = Math.floor(ticks * status.tick_seconds);
    const two = (count) => String(Math.floor(count) % 60).padStart(2, "0");
    return `${Math.floor(seconds / 3600)}:${two(seconds / 60)}:${two(seconds)}`;
  },

  // A clock time has its date too, unless it is today in the laboratory.
  time(ticks) {
    if (!status.start) return page.duration(ticks);
    return dateOf(ticks) === dateOf(now()) ? timeOfDay(ticks) : dateAndTime(ticks);
  },

  hasSeveralJobs: () => status.jobs.length + status.withdrawn.length !== 1,

  // A `question` is confirmed first. With a `field`, its answer goes into the command under that name.
  // The readings that are `wanted` are asked for last.
  control(text, subject, name, body, { question, field, wanted = [], className, disabled } = {}) {
    if (status.role !== "control" || !isConnected) return null;
    const send = (more) => {
      const readings = askForReadings(wanted, body.work);
      if (!readings) return;
      service.command(name, { ...body, ...more, ...readings }).then(({ ok, message }) => notify(message, ok), report);
    };
    const onclick = (event) => {
      if (field) {
        const answer = prompt(question);
        if (answer !== null) send({ [field]: answer.trim() });
      } else if (question ? confirm(question) : !isStrayClick(event, JSON.stringify([name, body]))) send();
    };
    return Object.assign(button(text, subject, onclick, className), { disabled: Boolean(disabled) });
  },

  showLogs(work, attempt) {
    shownLogs = { work, attempt };
    refreshLogs().then(() => byId("logs").open || byId("logs").showModal(), report);
  },
};

// They go as text, which the service reads by each port's type. Null if the person cancels.
function askForReadings(wanted, ownWork) {
  const readings = {};
  for (const { work, port, type, needed } of wanted) {
    const answer = prompt(`What is ${port} (${type}) of ${work}?${needed ? "" : " You may leave it empty."}`);
    if (answer === null) return null;
    const step = work === ownWork ? readings : ((readings.batch ??= {})[work] ??= {});
    if (answer.trim()) step.outputs = { ...step.outputs, [port]: answer.trim() };
  }
  return readings;
}

// A command redraws its list, so a second click in the same place may land on another row's button.
function isStrayClick({ detail, clientX: x, clientY: y, timeStamp: time }, command) {
  const isByPointer = detail > 0;
  const isSoon = lastClick && time - lastClick.time < SECOND_CLICK.ms;
  const isInPlace = isSoon && Math.hypot(x - lastClick.x, y - lastClick.y) < SECOND_CLICK.pixels;
  if (isByPointer && isInPlace && command !== lastClick.command) {
    notify("Another button has moved under the pointer, so that click did nothing. Wait a moment if you meant it.");
    return true;
  }
  if (isByPointer) lastClick = { x, y, time, command };
  return false;
}

function notify(message, ok) {
  Object.assign(byId("notice"), { textContent: message, className: ok ? "" : "bad", hidden: false });
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (byId("notice").hidden = true), ok ? 4000 : 12000);
}

function report(fault) {
  notify(fault instanceof service.SignedOut ? "The token is no longer accepted." : fault.message, false);
}

// Runs `refresh` once for any number of calls, and rests for as long again as it took.
function paced(refresh) {
  let [isBusy, isWanted] = [false, false];
  return async () => {
    isWanted = true;
    if (isBusy) return;
    for (isBusy = true; isWanted;) {
      isWanted = false;
      const began = performance.now();
      await refresh().catch((fault) => fault instanceof TypeError || report(fault)); // `connect` tells of lost contact
      await sleep(Math.max(LEAST_PAUSE_MS, performance.now() - began));
    }
    isBusy = false;
  };
}

function now() {
  const isGoing = isConnected && !["finished", "waiting"].includes(status.phase);
  return status.now + (isGoing ? ((performance.now() - statusAt) / 1000) * (status.speed / status.tick_seconds) : 0);
}

function tick() {
  if (!status) return;
  byId("clock").textContent = status.start ? dateAndTime(now()) : page.time(now());
  if (status.phase === "waiting" && Date.now() >= momentOf(0)) update(); // no event need mark the start
  chart?.setNow(now());
}

function draw() {
  const list = (id, items, makeRow) =>
    fill(
      byId(id),
      items.map((item) => makeRow(page, item)),
    );
  const phase = isConnected ? status.phase : "offline";
  document.title = `${status.run}: ${phase}`;
  byId("name").textContent = status.run;
  Object.assign(byId("phase"), { textContent: phase, className: `badge ${panels.toneOf(phase)}` });
  const pace = status.speed === 1 ? "" : ` at ${status.speed}× speed`;
  const isHeldUp = status.jobs.some((job) => ["failed", "blocked"].includes(job.state));
  const ending = `The plan ends at ${page.time(status.makespan)}${status.assumed ? ", on assumed outcomes" : ""}`;
  const outlook = isHeldUp ? "Some work waits for a person" : ending;
  byId("outlook").textContent = `${outlook} · ${status.executor} executor${pace}`;
  fill(byId("controls"), controls().filter(Boolean));
  const toDo = status.to_do.map((item) => panels.toDoRow(page, item));
  const limits = [...status.limits_missed.map(panels.missRow), ...status.limits_unprotected.map(panels.unprotectedRow)];
  fill(byId("to-do"), [...toDo, ...limits]);
  list("jobs", status.jobs, panels.jobRow);
  list("plates", shownPlates(), panels.plateRow);
  list("machines", status.machines, panels.machineRow);
  list("running", status.running, panels.runningRow);
  list("next", status.next, panels.nextRow);
  list("history", shownEvents().slice(-historyLength).reverse(), panels.eventRow);
  byId("older").hidden = events[0]?.seq === 1 && shownEvents().length <= historyLength;
  tick();
}

function controls() {
  const question = "Stop the service? Nothing more is released until the run is served again.";
  return [
    page.control("Pause", "", "pause", {}, { disabled: status.paused }),
    page.control("Resume", "", "resume", {}, { disabled: !status.paused, className: status.paused ? "primary" : "" }),
    page.control("Stop", "", "stop", {}, { question }),
  ];
}

function shownPlates() {
  const words = byId("plate-search").value.trim().toLowerCase();
  const found = status.plates.filter((one) => [one.plate, one.barcode, one.spots].join(" ").toLowerCase().includes(words));
  const isDelivered = (plate) => plate.state === "delivered";
  return found.sort((one, other) => isDelivered(one) - isDelivered(other)).slice(0, PLATES_SHOWN);
}

const shownEvents = () => events.filter((event) => byId("routine").checked || !ROUTINE.includes(event.kind));

async function refreshStatus() {
  [status, statusAt] = [await service.query("status"), performance.now()];
  draw();
}

async function refreshAttempts() {
  const attempts = await service.query("attempts", { search: byId("search").value, limit: HISTORY_PAGE });
  fill(
    byId("attempts"),
    attempts.map((one) => panels.attemptRow(page, one)),
  );
}

async function refreshChart() {
  const data = await service.query("chart");
  if (chart) chart.update(data);
  else chart = OfpChart.mount(byId("chart"), data, { view: "device", theme: "auto" });
  tick();
}

async function refreshLogs() {
  const { work, attempt } = shownLogs;
  const logs = await service.query(`attempts/${work}/${attempt}/logs`);
  const choose = (number) =>
    button(`Attempt ${number}`, `of ${work}`, () => page.showLogs(work, number), number === attempt ? "primary" : "");
  byId("logs-title").textContent = work;
  fill(
    byId("logs-attempts"),
    Array.from({ length: logs.attempts }, (_, place) => choose(place + 1)),
  );
  for (const stream of ["out", "err"]) {
    if (byId(`logs-${stream}`).textContent !== logs[stream]) byId(`logs-${stream}`).textContent = logs[stream];
  }
}

async function loadOlderEvents() {
  while (events[0]?.seq !== 1 && shownEvents().length < historyLength) {
    const upto = events.length ? events[0].seq - 1 : status.seq;
    const older = await service.query("events", { upto, newest: true, limit: 1000 });
    events = [...older.reverse().filter((event) => event.seq < (events[0]?.seq ?? Infinity)), ...events];
  }
}

const [updateAttempts, ...otherUpdates] = [refreshAttempts, refreshStatus, refreshChart].map(paced);
const update = () => [updateAttempts, ...otherUpdates].forEach((one) => one());

function hear(batch) {
  events.push(...batch);
  update();
}

async function connect() {
  try {
    [status, statusAt] = [await service.query("status"), performance.now()];
    [isConnected, events] = [true, []];
    await loadOlderEvents();
    [byId("sign-in").hidden, byId("run").hidden] = [true, false];
    draw();
    update();
    await service.follow(events.at(-1).seq, hear);
  } catch (fault) {
    if (fault instanceof service.SignedOut) return askForToken();
  }
  isConnected = false;
  if (status) draw();
  setTimeout(connect, RECONNECT_MS);
}

function askForToken() {
  byId("sign-in-fault").textContent = service.hasToken()
    ? "That is neither this run's read token nor its control token."
    : "";
  service.signOut();
  [byId("sign-in").hidden, byId("run").hidden] = [false, true];
}

byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  service.signIn(byId("token").value);
  byId("token").value = "";
  connect();
};
byId("sign-out").onclick = () => (service.signOut(), location.reload());
byId("routine").onchange = draw;
byId("plate-search").oninput = draw;
byId("search").oninput = updateAttempts;
byId("older").onclick = () => ((historyLength += HISTORY_PAGE), loadOlderEvents().then(draw, report));
byId("logs-close").onclick = () => byId("logs").close();
setInterval(tick, 500);
setInterval(() => byId("logs").open && isConnected && refreshLogs().catch(report), 2000);
service.takeTokenFromAddress();
connect();
