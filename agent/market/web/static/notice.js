// The red notice. It stays only as long as its cause.

import { call } from "./api.js";
import { byId } from "./dom.js";

const notice = byId("notice");
let unreachable = false;

export const pause = () => new Promise((resume) => setTimeout(resume, 1000));

/** Asks until the agent answers again. */
async function watch() {
  unreachable = true;
  while (await call("practice/remote").then(() => false, (error) => error.unanswered)) await pause();
  unreachable = false;
  clearNotice();
}

/** `problem` is a failure of `call`, or any other `{ message }`. */
export function notify(problem) {
  notice.textContent = problem.message;
  if (problem.unanswered && !unreachable) watch();
}

export function clearNotice() {
  if (!unreachable) notice.textContent = "";
}

// Someone who types is mending what was refused.
addEventListener("input", clearNotice);
