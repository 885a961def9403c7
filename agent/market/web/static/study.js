// A study's start screen: it asks for an id once, and then leads through the rounds.

import { call } from "./api.js";
import { byId, counted } from "./dom.js";

/** Null outside a study. */
export const fetchProgress = async () => (await call("practice/study")).study;

const length = (seconds) => (seconds % 60 ? counted(seconds, "second") : counted(seconds / 60, "minute"));

export function showProgress({ rounds, duration, participant, begun, running }) {
  const finished = begun === rounds && !running;
  const number = running ? begun : begun + 1;
  const action = `${running ? "Return to" : "Start"} ${rounds > 1 ? `round ${number} of ${rounds}` : "the round"}`;
  const plan = `The study is ${counted(rounds, "round")} of ${length(duration)}. All that you type is recorded under your id.`;
  const button = byId("join-start");
  byId("join-title").textContent = finished ? "That is all. Thank you!" : "Welcome to the study";
  byId("join-text").textContent = finished ? `Your results are saved under the id ${participant}.` : plan;
  for (const field of [byId("join-id"), byId("join-code")]) {
    field.hidden = field.control.disabled = Boolean(participant);
    field.control.value = "";
  }
  // The button does only what it says, however long this screen has been left open.
  Object.assign(button.dataset, { number, running: running ?? "" });
  button.hidden = finished;
  button.textContent = action;
  byId("join-code").oninput = ({ target }) => (button.textContent = target.value ? "Carry on" : action);
  byId("leave").hidden = !participant;
  byId("leave").textContent = finished ? "Next participant" : `I am not ${participant}`;
  byId("leave").dataset.warning = finished ? "" : `${participant} will need a return code to carry on. Hand over to someone else?`;
  byId("join").hidden = false;
}
