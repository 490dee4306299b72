// The run's log, newest first. Older events are fetched only when the list or its search needs them.

import * as commands from "./commands.js";
import { byId } from "./dom.js";
import { logsButton } from "./logs.js";
import { drawList, toneOf } from "./rows.js";
import { paced, run } from "./run.js";
import { matching } from "./search.js";
import * as service from "./service.js";
import { joined, sentence, time, today, valuesByPort } from "./words.js";

const ROWS = 50;
const PAGE = 1000;
const MOST_KEPT = 20 * PAGE;
const ROUTINE = ["started", "claimed", "reported", "completed", "retired"];
const KINDS = {
  notable: ({ kind, data }) => !ROUTINE.includes(kind) && !data.is_routine,
  ended: ({ kind }) => ["completed", "failed", "accepted", "skipped"].includes(kind),
  all: () => true,
};

let events = []; // with no event left out between the first and the last
let wording = null;
let rowsWanted = ROWS;
let shown = { rows: [], basis: null };

const hasOlder = () => events.at(-1)?.seq !== 1;
const newest = (upto, after = 0) => service.query("events", { after, upto, newest: true, limit: PAGE });

// The events are worded anew at midnight, and when a run's second job makes it worth naming the first.
const refresh = paced(async () => {
  const [seq, wanted] = [run.status.seq, `${run.status.names_jobs} ${today()}`];
  const isUsable = wording === wanted && seq >= events[0]?.seq && seq - events[0].seq <= PAGE;
  if (!isUsable) events = await newest(seq);
  else if (seq > events[0].seq) events = [...(await newest(seq, events[0].seq)), ...events];
  wording = wanted;
  draw();
  while (hasOlder() && shown.rows.length <= rowsWanted) {
    events = [...events, ...(await newest(events.at(-1).seq - 1))];
    draw();
  }
  const oldestShown = shown.rows[rowsWanted]?.seq;
  if (oldestShown) events = events.filter((event, place) => place < MOST_KEPT || event.seq >= oldestShown);
});

export function drawHistory() {
  draw();
  if (run.isLive) refresh();
}

function draw() {
  const kind = byId("history-kind").value;
  const basis = [events[0]?.seq, events.length, wording, kind, byId("search").value].join(" ");
  if (basis !== shown.basis) {
    const isWanted = run.isSearching && kind === "notable" ? KINDS.all : KINDS[kind];
    shown = { basis, rows: matching(events.filter(isWanted).map((event) => (event.row ??= row(event)))) };
  }
  drawList("history", shown.rows.slice(0, rowsWanted), { most: rowsWanted });
  byId("older").hidden = shown.rows.length <= rowsWanted;
}

function row({ seq, time: at, kind, text, title, where, reason, effect = [], sender, data }) {
  const work = { work: data.work, attempt: data.attempt, title };
  const isAStep = kind === "completed" && !data.work.includes("-");
  return {
    seq,
    key: String(seq),
    time: time(at),
    text: reason ? `A new plan, as ${reason}` : sentence(text),
    tone: toneOf(kind) === "bad" ? "bad" : "",
    details: [joined(where, valuesByPort(data.outputs), sender), ...effect.map(sentence)],
    actions: () => [isAStep && commands.redo(work), data.attempt && logsButton(work)],
  };
}

byId("history-kind").onchange = drawHistory;
byId("older").onclick = () => {
  rowsWanted += ROWS;
  drawHistory();
};
