// Adding a job. Its effect on the other jobs is shown first, and only that very job can then be confirmed.

import { make } from "./dom.js";
import { ask, labelled, textField, timeField, withEntered } from "./question.js";
import { control, send } from "./sending.js";

const [LOOK, CONFIRM] = ["Show its effect", "Add the job"];
const MOST_BYTES = 3_000_000; // so that two files fit into one command

export const addJob = () => control("Add a job", "", askForJob);

function askForJob() {
  const files = {
    workflow: make("input", { type: "file", required: true }),
    document: make("input", { type: "file" }),
  };
  const fields = [
    textField("job", "Name", { pattern: "[A-Za-z_]\\w*", hint: "Optional. Letters, digits and _" }),
    textField("priority", "Priority", {
      type: "number",
      step: 1,
      read: Number,
      hint: "Optional. The higher goes first",
    }),
    timeField("release", "Its plates are in place", "Now"),
    timeField("due", "It is due", "At no set time"),
  ];
  const chosen = [
    { element: labelled("Workflow file", files.workflow) },
    { element: labelled("Document file", files.document, "Where its plates are, with their barcodes and limits") },
  ];
  let previewed = null;
  let edits = 0;

  function forgetPreview(show) {
    previewed = null;
    edits += 1;
    show([], LOOK);
  }

  async function preview(show) {
    const [body, before] = [withEntered({}, fields), edits];
    for (const [name, input] of Object.entries(files)) {
      if (input.files.length) body[name] = await textOf(input.files[0]);
    }
    const { ok, message, lines, job, revision } = await send("preview", body);
    if (!ok) return { ok, message };
    if (edits !== before) return null;
    previewed = { ...body, job, revision };
    show(lines, CONFIRM);
    return null;
  }

  async function confirm(show) {
    const answer = await send("submit", previewed);
    if (!answer.ok) forgetPreview(show);
    return answer;
  }

  const submit = (show) => (previewed ? confirm(show) : preview(show));
  ask({ title: "Add a job", fields: [...chosen, ...fields], confirmation: LOOK, submit, edited: forgetPreview });
}

// Unlike `file.text()`, a `FileReader` heeds the byte order mark of a file that Windows has saved as UTF-16.
function textOf(file) {
  return new Promise((resolve, reject) => {
    if (file.size > MOST_BYTES) throw new Error(`${file.name} is over ${MOST_BYTES / 1e6} MB.`);
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(new Error(`${file.name} cannot be read, or has changed. Choose it again.`));
    reader.readAsText(file);
  });
}
