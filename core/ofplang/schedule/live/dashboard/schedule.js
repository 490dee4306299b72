// The chart of the run.

import { button, byId } from "./dom.js";
import { paced, run } from "./run.js";
import * as service from "./service.js";

const REDRAW = { ms: 15_000, share: 0.01 }; // running bars and waits grow with no event
const BEHIND_MS = 15_000;
const AROUND_NOW_SECONDS = [-15 * 60, 2 * 3600];

let chart, data, behindSince;
let drawn = { seq: 0, at: 0 };

const refresh = paced(async () => {
  const asked = { seq: run.status.seq, at: Date.now() };
  data = await service.query("chart");
  if (chart) chart.update(data);
  else chart = OfpChart.mount(byId("chart"), data, { view: "device", theme: "auto", address: true, summary: false });
  [drawn, behindSince] = [asked, null];
  chart.setNow(nowShown());
});

// A waiting run's clock has not begun, and a finished run would shrink into a corner of its chart.
const nowShown = () => (["waiting", "finished"].includes(run.status.phase) ? null : run.status.now);

export function drawSchedule() {
  const isBehind = drawn.seq !== run.status.seq;
  const hasTimePassed = () => run.status.now - data.now > Math.max(1, REDRAW.share * (data.end - data.start));
  const isOld = run.status.phase !== "finished" && (Date.now() - drawn.at > REDRAW.ms || hasTimePassed());
  behindSince = isBehind ? (behindSince ?? Date.now()) : null;
  byId("chart-out-of-date").hidden = !(run.isLive && isBehind && Date.now() - behindSince > BEHIND_MS);
  if (run.isLive && (isBehind || isOld) && !document.hidden) refresh();
  chart?.setNow(nowShown());
}

const scrollToChart = () => byId("chart-panel").scrollIntoView({ block: "nearest" });

// `plates` are named as in commands.
export function showInChart(text, subject, plates) {
  const show = () => {
    chart?.select(data.plates.filter((_, place) => plates.includes(data.plate_ids[place])));
    scrollToChart();
  };
  return plates.length > 0 && button(text, `${subject} in the chart`, show, "quiet");
}

byId("zoom-to-now").onclick = () => {
  chart?.zoomTo(...AROUND_NOW_SECONDS.map((seconds) => run.status.now + seconds / run.status.tick_seconds));
  scrollToChart();
};
