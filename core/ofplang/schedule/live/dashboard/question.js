// The dialog that asks before a command. It stays open, with all that was typed, until the service has accepted.

import { byId, make, setText, span } from "./dom.js";
import { run } from "./run.js";
import { notify, send } from "./sending.js";
import { sentence } from "./words.js";

const [dialog, form, confirm] = ["question", "question-form", "question-confirm"].map(byId);
const TYPES = { Bool: "Yes or no", Int: "A whole number", Float: "A number", String: "Text" };
const OUT_OF_DATE = "The page is out of date, so nothing can be sent.";

let current = { isBusy: false, fault: "" };

// `submit` gives an answer of the service, or nothing if the dialog is to stay open. It and `edited` are given a
// function that shows some lines above the buttons, and renames the one that confirms.
export function ask({ title, note = "", fields = [], confirmation, submit, edited, accepted }) {
  const question = (current = { isBusy: false, fault: "" });
  byId("question-title").textContent = sentence(title);
  byId("question-note").textContent = note;
  byId("question-fields").replaceChildren(...fields.map((field) => field.element));
  const show = (lines, text) => question === current && showAnswer(lines, text);
  show([], confirmation);
  form.oninput = () => {
    question.isEdited = true;
    edited?.(show);
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (question.isBusy || !run.isLive) return;
    Object.assign(question, { isBusy: true, fault: "" });
    drawQuestion();
    const answer = await submit(show).catch((fault) => ({ ok: false, message: fault.message }));
    Object.assign(question, { isBusy: false, fault: answer?.ok === false ? sentence(answer.message) : "" });
    const isShown = question === current && dialog.open;
    if (answer?.ok) accepted?.();
    if (answer?.ok && isShown) dialog.close();
    if (answer && (answer.ok || !isShown)) notify(answer.message, answer.ok);
    drawQuestion();
  };
  drawQuestion();
  dialog.showModal(); // it focuses the first field, or else Cancel
}

// The usual question: each field adds its part to the body of one command.
export function askAndSend(name, body, question) {
  ask({ ...question, submit: () => send(name, withEntered(body, question.fields ?? [])) });
}

function showAnswer(lines, confirmation) {
  const list = lines.length > 0 && make("ul", {}, ...lines.map((line) => make("li", {}, sentence(line))));
  byId("question-answer").replaceChildren(...[list].filter(Boolean));
  confirm.textContent = confirmation;
  if (list) byId("question-answer").focus(); // so that a second Enter does not confirm what nobody has read
}

export function drawQuestion() {
  confirm.disabled = !run.isLive;
  confirm.setAttribute("aria-disabled", current.isBusy);
  form.classList.toggle("busy", current.isBusy);
  setText(byId("question-fault"), run.isLive ? current.fault : OUT_OF_DATE);
}

// A field is `{element, add}`, where `add` gives a command's body with what has been entered.

export const withEntered = (body, fields) => fields.reduce((sent, field) => field.add(sent), body);
export const labelled = (label, input, hint) => make("label", {}, label, input, hint && span("muted", hint));

export function textField(name, label, { hint, read = (text) => text, ...properties } = {}) {
  const input = make("input", { type: "text", autocomplete: "off", ...properties });
  const add = (body) => (input.value.trim() ? { ...body, [name]: read(input.value.trim()) } : body);
  return { element: labelled(label, input, hint), add };
}

export const reasonField = (label = "Reason, for the record") => textField("message", label, { maxLength: 2000 });

const select = (choices, properties) =>
  make("select", properties, ...Object.entries(choices).map(([value, text]) => make("option", { value }, text)));

export function choiceField(name, label, choices, read = (value) => value) {
  const input = select(choices, { required: true });
  return { element: labelled(label, input), add: (body) => ({ ...body, [name]: read(input.value) }) };
}

// A bare number would count in the environment's unit, which the operator need not know. So the unit is chosen.
// With `unstated`, which says what that would mean, the time may be left out.
export function timeField(name, label, unstated) {
  const kinds = { ...(unstated && { "": unstated }), m: "In so many minutes", h: "In so many hours" };
  const kind = select(run.status.start ? { ...kinds, at: `At a clock time (${run.status.zone})` } : kinds);
  const input = make("input", { required: true });
  input.setAttribute("aria-label", `${label}: when`);
  kind.onchange = () => {
    const [type, min] = kind.value === "at" ? ["datetime-local", ""] : ["number", "1"];
    Object.assign(input, { value: "", type, min, disabled: !kind.value, hidden: !kind.value });
  };
  kind.onchange();
  const written = () => (kind.value === "at" ? input.value : `+${input.valueAsNumber}${kind.value}`);
  const element = make("div", { className: "beside" }, labelled(label, kind), input);
  return { element, add: (body) => (kind.value ? { ...body, [name]: written() } : body) };
}

// They go as text, which the service reads by each port's type.
export function readingFields(wanted, ownWork) {
  return wanted.map(({ work, title, port, type, needed }) => {
    const properties = { required: needed, autocomplete: "off" };
    const input =
      type === "Bool" ? select({ "": "", true: "Yes", false: "No" }, properties) : make("input", properties);
    const add = (body) => {
      if (!input.value.trim()) return body;
      const withIt = (step = {}) => ({ ...step, outputs: { ...step.outputs, [port]: input.value.trim() } });
      return work === ownWork
        ? withIt(body)
        : { ...body, batch: { ...body.batch, [work]: withIt(body.batch?.[work]) } };
    };
    const label = wanted.every((one) => one.work === ownWork) ? port : `${port} of ${title}`;
    const hint = `${TYPES[type] ?? type}. ${needed ? "Later work needs it" : "Optional"}`;
    return { element: labelled(label, input, hint), add };
  });
}

// The Enter that has opened the dialog may come twice, or be held, and must not confirm it as well.
form.onkeydown = ({ key, repeat, target }) => {
  const isInAField = target.localName !== "button" && target.type !== "file";
  return !(key === "Enter" && (repeat || (isInAField && !current.isEdited)));
};
byId("question-cancel").onclick = () => dialog.close();
