// The start screen's way back to the rounds that this tab has left running.

import { call, roundUrl } from "./api.js";
import { byId, html, money } from "./dom.js";

const remembered = () => JSON.parse(sessionStorage.getItem("rounds") ?? "[]");
const store = (ids) => sessionStorage.setItem("rounds", JSON.stringify([...new Set(ids)]));
const forget = (id) => store(remembered().filter((each) => each !== id));

export const rememberRound = (id) => store([...remembered(), id]);

async function wayBack(id) {
  const state = await call(roundUrl(id)).catch((error) => error.status === 404 && forget(id));
  if (state?.results) forget(id);
  if (!state || state.results) return [];
  const text = `Your round with seed ${state.settings.seed} is still running, with ${money(state.budget, state.shop.currency)} to spend.`;
  return html("p", { class: "card" }, text, html("a", { class: "button", href: `#${id}` }, "Return to the round"));
}

export async function showRunningRounds() {
  const box = byId("running");
  box.replaceChildren();
  box.replaceChildren(...(await Promise.all(remembered().map(wayBack))).flat());
  box.scrollIntoView({ block: "nearest" }); // Back returns to where the start form was scrolled to
}
