// A study's start screen: it asks for an id once, and then leads through the rounds.

import { call } from "./api.js";
import { byId, counted } from "./dom.js";

/** Null outside a study. */
export const fetchProgress = async () => (await call("practice/study")).study;

const length = (seconds) => (seconds % 60 ? counted(seconds, "second") : counted(seconds / 60, "minute"));

export function showProgress({ rounds, duration, participant, begun, running }) {
  const finished = begun === rounds && !running;
  const next = rounds > 1 ? `round ${begun + 1} of ${rounds}` : "the round";
  const plan = `The study is ${counted(rounds, "round")} of ${length(duration)}. All that you type is recorded under your id.`;
  byId("join-title").textContent = finished ? "That is all. Thank you!" : "Welcome to the study";
  byId("join-text").textContent = finished ? `Your results are saved under the id ${participant}.` : plan;
  byId("join-id").hidden = byId("join-id").control.disabled = Boolean(participant);
  byId("join-id").control.value = "";
  byId("join-start").hidden = finished;
  byId("join-start").textContent = running ? "Return to the round" : `Start ${next}`;
  byId("leave").hidden = !participant;
  byId("leave").textContent = finished ? "Next participant" : `I am not ${participant}`;
  byId("leave").dataset.warning = finished ? "" : `${participant} will not be able to carry on. Hand over to someone else?`;
  byId("join").hidden = false;
}
