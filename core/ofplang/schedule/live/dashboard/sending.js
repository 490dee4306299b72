// Sending a command from a button: once only, and only while the page is up to date.

import { button, byId } from "./dom.js";
import { askNow, run } from "./run.js";
import * as service from "./service.js";
import { sentence } from "./words.js";

const NOTICE_MS = { ok: 4000, fault: 12_000 };
const UNKNOWN_OUTCOME = "The service did not answer. See in the history whether it took the command.";

const underWay = new Set();
let noticeTimer;

// Null for the read token. An `isIdle` button has nothing to do just now, but keeps the focus if it has it.
export function control(text, subject, act, { className, isIdle } = {}) {
  if (run.status.role !== "control") return null;
  const element = button(text, subject, () => isIdle || act(), className);
  if (isIdle) element.setAttribute("aria-disabled", "true");
  return Object.assign(element, { disabled: !run.isLive });
}

// Gives the service's answer, or a refusal of the page's own.
export async function send(name, body) {
  try {
    return await service.command(name, body);
  } catch (fault) {
    return { ok: false, message: fault instanceof service.NoAnswer ? UNKNOWN_OUTCOME : fault.message };
  } finally {
    askNow();
  }
}

export async function sendAndTell(name, body = {}) {
  const command = JSON.stringify([name, body]);
  if (underWay.has(command)) return;
  underWay.add(command);
  const { ok, message } = await send(name, body);
  underWay.delete(command);
  notify(message, ok);
}

export function notify(message, ok) {
  Object.assign(byId("notice"), { textContent: sentence(message), className: ok ? "" : "bad" });
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (byId("notice").textContent = ""), ok ? NOTICE_MS.ok : NOTICE_MS.fault);
}
