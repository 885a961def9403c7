// The list of saved corrections, with the command that puts them into the agent's model.

import { call } from "./api.js";
import { bid } from "./chat.js";
import { byId, html } from "./dom.js";
import { notify } from "./notice.js";

const ROUTE = "practice/corrections";

const dialog = byId("corrections");
byId("corrections-done").onclick = () => dialog.close();
for (const button of document.querySelectorAll("[data-corrections]")) {
  button.onclick = () => call(ROUTE).then(showCorrections, notify);
}

export function showCorrections({ path, problem, corrections, leftOut, train }, news = "") {
  const none = !corrections.length && !problem;
  byId("corrections-news").textContent = news || (none ? "None yet. Open a message in a round to correct how it was read." : "");
  byId("corrections-error").textContent = problem ?? "";
  byId("corrections-list").replaceChildren(...corrections.map(item));
  byId("corrections-notes").replaceChildren(
    ...leftOut.map((note) => html("p", { class: "error" }, `Not learned: ${note}`)),
    html("p", { class: "muted" }, `They are kept in ${path}`),
    ...(train ? training(train) : corrections.length && !problem ? [html("p", {}, "The agent's model has them all.")] : []),
  );
  if (dialog.open) byId("corrections-title").focus();
  else dialog.showModal();
}

function item({ id, text, bid: { type, quantity, price }, when, words }) {
  const goods = Object.entries(quantity).map(([good, amount]) => `${amount} ${good}`);
  const remove = () =>
    call(`${ROUTE}/${id}/remove`, {}).then(
      (corrections) => showCorrections(corrections, "Removed, with any words that it taught."),
      (error) => (byId("corrections-error").textContent = error.message),
    );
  return html(
    "li",
    {},
    html(
      "div",
      {},
      html("p", {}, html("q", {}, text)),
      html("p", {}, bid(type, goods.join(", "), price)),
      when && html("p", { class: "muted" }, `Only when ${when}.`),
      words.map((word) => html("p", { class: "muted" }, `In any message, ${word}.`)),
    ),
    html("button", { type: "button", class: "small", "aria-label": `Remove the correction of ${text}`, click: remove }, "Remove"),
  );
}

const training = ({ command, newModel }) => [
  html("p", {}, "Competition rounds do not follow this list until you run this,"),
  html("pre", {}, command),
  html("p", {}, "and restart the agent", newModel && [" with ", html("code", {}, `--model ${newModel}`)], "."),
];
