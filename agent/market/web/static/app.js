// Starts a round and follows it. The round's id is the address's fragment, so a reload keeps it.

import { call, roundUrl } from "./api.js";
import { addLines } from "./chat.js";
import { showConfirmations } from "./confirmation.js";
import { openCorrection } from "./correction.js";
import { byId, clock, money } from "./dom.js";
import { clearNotice, notify, pause } from "./notice.js";
import { showExamples, showKitchen, showOffers } from "./panels.js";
import { drawChart, showResults } from "./results.js";
import { rememberRound, showRunningRounds } from "./running.js";
import { showShop } from "./shop.js";
import { fetchProgress, showProgress } from "./study.js";

const OUT_OF_DATE = 412;
const HEADING = byId("heading").textContent;

let round = null; // { url, state, linesSeen, deadline }
let inStudy = false;
let nextShop = null;

/** Whether the agent took the request. If not, the user is told why. */
async function post(path, body) {
  try {
    const { warning } = await call(round.url + path, body);
    if (warning) notify({ message: warning });
    else clearNotice();
    return true;
  } catch (error) {
    notify(error);
    return false;
  }
}

const say = (text) => post("/messages", { text });

function showScreen(name) {
  byId("welcome").hidden = name !== "welcome";
  byId("market").hidden = name !== "market";
  byId("gauges").hidden = byId("end").hidden = true;
}

function route() {
  const id = location.hash.slice(1);
  round = id ? { url: roundUrl(id), state: null, linesSeen: 0 } : null;
  byId("log").replaceChildren();
  byId("text").value = ""; // The next round may be someone else's.
  byId("heading").textContent = HEADING;
  clearNotice();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  showScreen(round ? null : "welcome");
  if (!round) showShop(nextShop);
  if (!round) return inStudy ? showStudy() : showRunningRounds();
  rememberRound(id);
  follow(round);
}

function showStudy() {
  byId("join").hidden = true;
  fetchProgress().then(showProgress, notify);
}

async function follow(mine) {
  let lost = false;
  while (round === mine && !mine.state?.results) {
    let state;
    try {
      state = await call(`${mine.url}?revision=${mine.state?.revision ?? 0}&lines=${mine.linesSeen}`);
    } catch (error) {
      if (round !== mine) return;
      if (error.status === 404) {
        history.replaceState(null, "", "#");
        route();
        return notify(error);
      }
      notify(error);
      lost = true;
      await pause();
      continue;
    }
    if (lost) clearNotice();
    lost = false;
    if (round === mine) show(state);
  }
}

function show(state) {
  const first = !round.state;
  const over = Boolean(state.results);
  const { url } = round;
  round.state = state;
  round.deadline = performance.now() + state.secondsLeft * 1000;
  round.linesSeen += state.lines.length;
  showShop(state.shop);
  if (first) showScreen("market");

  byId("market").classList.toggle("over", over);
  byId("results").hidden = !over;
  byId("gauges").hidden = byId("end").hidden = byId("composer").hidden = byId("offers").hidden = over;
  byId("opening").hidden = round.linesSeen > 0;
  byId("typing").hidden = !state.waiting;
  for (const link of document.querySelectorAll("[data-download]")) {
    link.href = `${url}/${link.dataset.download}`;
    link.hidden = link.dataset.download === "dialogue" && !round.linesSeen;
  }
  byId("settings").textContent = `Seed ${state.settings.seed}`;
  if (state.round) byId("heading").textContent = `Round ${state.round.number} of ${state.round.of}`;
  showGauges();
  showOffers(state, (text) => say(text).then(focusComposer));
  showKitchen(state);
  showExamples(state);
  addLines(state.lines, state.followed, (line) => openCorrection(`${url}/lines/${line.number}/correction`, line, state.pantry));
  showConfirmations(state, (number, agreed) => post(`/confirmations/${number}`, { agreed }));
  if (over) {
    byId("ending").close();
    clearNotice();
    if (state.interrupted) notify({ message: "The agent was restarted and could not carry this round on. What you had bought counts." });
    showResults(state);
    byId("results-title").focus();
  } else if (first) focusComposer();
}

function focusComposer() {
  // On a touch screen, that would raise the keyboard over the chat.
  if (matchMedia("(pointer: fine)").matches) byId("text").focus();
}

function showGauges() {
  if (!round?.state) return;
  const { settings, budget, fullBudget, value } = round.state;
  const secondsLeft = Math.max(0, (round.deadline - performance.now()) / 1000);
  byId("time").textContent = clock(Math.ceil(secondsLeft));
  byId("time").classList.toggle("urgent", secondsLeft < 30);
  byId("time-bar").value = secondsLeft / settings.duration;
  byId("budget").textContent = money(budget);
  byId("budget-bar").value = budget / fullBudget;
  byId("score").textContent = money(value);
}

async function start(settings, button) {
  button.disabled = true;
  try {
    location.hash = (await call("practice/rounds", settings)).id;
  } catch (error) {
    notify(error);
    if (error.status === OUT_OF_DATE) showStudy();
  }
  button.disabled = false;
}

byId("start").onsubmit = (event) => {
  event.preventDefault();
  const { rival, duration, seed } = event.target.elements;
  const settings = { rival: rival.value, duration: Number(duration.value), seed: seed.value ? Number(seed.value) : null };
  start(settings, event.target.querySelector("button"));
};
byId("join").onsubmit = (event) => {
  event.preventDefault();
  const [participant, code] = ["participant", "code"].map((name) => event.target.elements[name].value);
  const { running, number } = byId("join-start").dataset;
  if (running) location.hash = running;
  else if (code) call("practice/study/return", { participant, code }).then(route, notify);
  else start({ participant, number: Number(number) }, byId("join-start"));
};
byId("leave").onclick = ({ target }) => {
  if (target.dataset.warning && !confirm(target.dataset.warning)) return;
  call("practice/study/leave", {}).then(route, notify);
};
byId("replay").onclick = ({ target }) => start(round.state.settings, target);
byId("again").onclick = () => (location.hash = "");
byId("end").onclick = () => {
  byId("ending-text").textContent = `You still have ${money(round.state.budget)}, which counts for nothing unspent.`;
  byId("ending").showModal();
};
byId("ending-no").onclick = () => byId("ending").close();
byId("ending-yes").onclick = () => {
  byId("ending").close();
  post("/end", {});
};

byId("composer").onsubmit = async (event) => {
  event.preventDefault();
  const input = byId("text");
  const [text, mine] = [input.value, round];
  if (!text.trim()) return;
  input.value = "";
  if (!(await say(text)) && round === mine) input.value ||= text;
};

function setTheme(theme) {
  if (theme) document.documentElement.dataset.theme = theme;
}

byId("theme").onclick = () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (document.documentElement.dataset.theme ?? system) === "dark" ? "light" : "dark";
  setTheme(theme);
  localStorage.setItem("theme", theme);
};

addEventListener("resize", () => round?.state?.results && drawChart(round.state.results.prices));
setInterval(showGauges, 200);

async function begin() {
  let progress, offered;
  try {
    [progress, nextShop, { offered }] = await Promise.all([fetchProgress(), call("practice/shop"), call("practice/remote")]);
  } catch (error) {
    notify(error);
    return pause().then(begin);
  }
  byId("remote").hidden = !offered;
  if (offered) byId("remote").control.checked = true;
  inStudy = document.body.classList.toggle("study", Boolean(progress));
  if (inStudy) byId("again").textContent = "Continue";
  addEventListener("hashchange", route);
  route();
}

begin();
setTheme(localStorage.getItem("theme"));
