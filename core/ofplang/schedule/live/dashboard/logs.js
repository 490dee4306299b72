// An attempt's output. It follows the end as it grows, unless the reader has scrolled up.

import { button, byId, fill, setText } from "./dom.js";
import { paced, run } from "./run.js";
import * as service from "./service.js";
import { sentence } from "./words.js";

const AT_THE_END_PIXELS = 8;
const streams = { out: byId("logs-out"), err: byId("logs-err") };

let shown = null;

export const logsButton = ({ work, attempt, title }) =>
  button("Logs", `of ${title}, attempt ${attempt}`, () => show({ work, attempt, title }), "quiet");

function show(attempt) {
  shown = attempt;
  byId("logs-title").textContent = sentence(attempt.title);
  for (const box of Object.values(streams)) box.textContent = "";
  if (!byId("logs").open) byId("logs").showModal();
  refresh();
}

const refresh = paced(async () => {
  const asked = shown;
  const logs = await service.query(`attempts/${asked.work}/${asked.attempt}/logs`);
  if (asked !== shown) return;
  const choice = (attempt) =>
    button(`Attempt ${attempt}`, "", () => show({ ...asked, attempt }), attempt === asked.attempt ? "primary" : "");
  fill(
    byId("logs-attempts"),
    Array.from({ length: logs.attempts }, (_, place) => choice(place + 1)),
  );
  for (const [name, box] of Object.entries(streams)) {
    const isAtTheEnd = box.scrollHeight - box.scrollTop - box.clientHeight < AT_THE_END_PIXELS;
    setText(box, logs[name]);
    if (isAtTheEnd) box.scrollTop = box.scrollHeight;
  }
});

export function drawLogs() {
  setText(byId("logs-fault"), run.isLive ? "" : "The page is out of date, and so may these logs be.");
  if (byId("logs").open && run.isLive) refresh();
}

byId("logs-close").onclick = () => byId("logs").close();
