// What the page knows of the run, and whether that is still so. It asks again and again, so that silence shows.

import * as service from "./service.js";

const PAUSE_MS = 700;
const OUT_OF_DATE_MS = 4000;
const NEXT_SEARCHED = 1000;

export const run = { status: null, heardAt: 0, isLive: false, isStopping: false, isSearching: false };

let hasFailed = false;
let answerMs = 0;
let wake = () => {};
let onChange = () => {};

export const askNow = () => wake();

// Calls `changed` with each new status, and when the last one gets too old. It ends only by throwing `SignedOut`.
export async function follow(changed) {
  onChange = changed;
  for (;;) {
    const began = performance.now();
    const woken = new Promise((resolve) => (wake = resolve));
    try {
      run.status = await service.query("status", run.isSearching ? { most_next: NEXT_SEARCHED } : {});
      run.isStopping = ["stopping", "stopped"].includes(run.status.phase);
      [run.heardAt, hasFailed] = [Date.now(), false];
      answerMs = run.isLive ? performance.now() - began : 0;
    } catch (fault) {
      if (fault instanceof service.SignedOut) throw fault;
      hasFailed = true;
    }
    run.isLive = isLive();
    onChange();
    await Promise.race([woken, new Promise((resolve) => setTimeout(resolve, Math.max(PAUSE_MS, answerMs)))]);
  }
}

// A large run takes longer to answer. `Date` counts the time for which the computer has slept.
const isLive = () => !hasFailed && Date.now() - run.heardAt < OUT_OF_DATE_MS + 2 * answerMs;

setInterval(() => {
  if (run.isLive && !isLive()) {
    run.isLive = false;
    onChange();
  }
}, 250);
document.addEventListener("visibilitychange", askNow);

// Gives a function that runs `refresh` once for any number of calls, and then rests for as long as it took.
export function paced(refresh) {
  let [isBusy, isWanted] = [false, false];
  return async () => {
    isWanted = true;
    if (isBusy) return;
    isBusy = true;
    while (isWanted) {
      isWanted = false;
      const began = performance.now();
      await refresh().catch(unlessUnanswered);
      await new Promise((resolve) => setTimeout(resolve, Math.min(performance.now() - began, OUT_OF_DATE_MS)));
    }
    isBusy = false;
  };
}

// `follow` tells of those two, and the next status leads to another try.
function unlessUnanswered(fault) {
  if (!(fault instanceof service.NoAnswer || fault instanceof service.SignedOut)) console.error(fault);
}
