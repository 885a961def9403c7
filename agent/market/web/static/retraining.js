// The button that retrains with the saved corrections, and its progress.

import { call } from "./api.js";
import { counted, html, redraw } from "./dom.js";

const ROUTE = "practice/retraining";
const POLL_MS = 500;

const button = html("button", { type: "button", click: () => follow(call(ROUTE, {})) }, "Retrain now");
const bar = html("progress", { "aria-label": "Training", hidden: true });
const report = html("div", { class: "retraining", role: "status" });
const panel = html("div", { class: "retraining" }, button, bar, report);

/** Training goes on while the dialog is closed. A finished one is cleared, as it lacks the newest correction. */
export function retrainingPanel() {
  if (!button.disabled) show({ state: "idle" });
  return panel;
}

async function follow(started) {
  button.disabled = true;
  try {
    let status = await started;
    while (status.state === "running") {
      show(status);
      await new Promise((resume) => setTimeout(resume, POLL_MS));
      status = await call(ROUTE);
    }
    show(status);
  } catch (error) {
    show({ state: "failed", error: error.message });
  }
  button.disabled = false;
}

function show({ done, total, ...status }) {
  bar.hidden = status.state !== "running";
  if (total) bar.value = done / total;
  else bar.removeAttribute("value");
  redraw(report, status, describe);
}

function describe({ state, stage, error, corrections, words, left_out: leftOut, serve }) {
  if (state === "running") return html("p", {}, `${stage}… You can close this and go on playing.`);
  if (state === "failed") return html("p", { class: "error" }, error);
  if (state !== "done") return null;
  return [
    html("p", {}, html("strong", {}, "Retrained. "), `Your next practice round uses ${counted(corrections, "correction")}.`),
    ...list("New words, which carry over to other messages:", words),
    ...list("Not learned:", leftOut),
    html("p", {}, "To compete with this model, or keep it after a restart, run this with any other flags that you use, such as --shop:"),
    html("pre", {}, serve),
  ];
}

const list = (title, items) => (items.length ? [html("p", {}, title), html("ul", {}, items.map((item) => html("li", {}, item)))] : []);
