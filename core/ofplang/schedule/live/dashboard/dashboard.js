// Signs in, and draws the whole page from each status of the run.

import { byId, setText } from "./dom.js";
import { drawHistory } from "./history.js";
import { drawLists } from "./lists.js";
import { drawLogs } from "./logs.js";
import { drawChanges, drawHeader, drawLate } from "./overview.js";
import { drawQuestion } from "./question.js";
import { askNow, follow, run } from "./run.js";
import { drawSchedule } from "./schedule.js";
import * as service from "./service.js";
import { watchingButtons } from "./stray_clicks.js";
import { drawToDo } from "./to_do.js";

function draw() {
  drawOutOfDate();
  if (!run.status) return;
  byId("run").hidden = false;
  drawHeader(drawToDo());
  for (const drawPart of [drawChanges, drawLate, drawSchedule, drawLists, drawHistory, drawQuestion, drawLogs])
    drawPart();
}

function drawOutOfDate() {
  const heard = new Date(run.heardAt).toLocaleTimeString("en-GB");
  const cause = run.isStopping ? "The service has been stopped." : `The service last answered at ${heard}.`;
  const words = run.status
    ? `This page is out of date. ${cause} No button works until it answers again.`
    : "The service does not answer. This page keeps trying.";
  setText(byId("out-of-date"), run.isLive ? "" : words);
}

async function connect() {
  byId("sign-in").hidden = true;
  try {
    await follow(() => watchingButtons(draw));
  } catch (fault) {
    if (!(fault instanceof service.SignedOut)) throw fault;
    if (run.status) return signOut(); // the port may be another run's by now
    byId("sign-in-fault").textContent = service.hasToken()
      ? "That is neither this run's read token nor its control token."
      : "";
    service.signOut();
    byId("out-of-date").textContent = "";
    byId("sign-in").hidden = false;
  }
}

function signOut() {
  service.signOut();
  location.reload();
}

byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  service.signIn(byId("token").value);
  byId("token").value = "";
  connect();
};
byId("sign-out").onclick = signOut;
byId("search").oninput = () => {
  const wasSearching = run.isSearching;
  run.isSearching = byId("search").value.trim() !== "";
  if (run.isSearching !== wasSearching) askNow();
  drawLists();
  drawHistory();
};
service.takeTokenFromAddress();
connect();
