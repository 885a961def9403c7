// The dialog that saves a misread message, with its right reading.

import { call } from "./api.js";
import { showCorrections } from "./corrections.js";
import { byId, html, shop } from "./dom.js";

const SHARED_TYPES = {
  AcceptOffer: "An acceptance",
  RejectOffer: "A refusal",
  Information: "A question or remark",
  NotUnderstood: "Off topic",
};
const TYPES = {
  buyer: { BuyOffer: "An offer, with a price", BuyRequest: "A request, with no price", ...SHARED_TYPES },
  seller: { SellOffer: "An offer, with a price", SellRequest: "A pitch, with no price", ...SHARED_TYPES },
};
const WITHOUT_TERMS = ["RejectOffer", "Information", "NotUnderstood"];

const dialog = byId("correct");
const form = byId("correct-form");
byId("correct-cancel").onclick = () => dialog.close();
form.elements.type.onchange = offerFields;
form.oninput = () => (byId("correct-error").textContent = "");

/** Only the fields that the chosen type can have. What the others hold is kept, in case the user goes back. */
function offerFields() {
  const { type, price, currency } = form.elements;
  const goods = byId("correct-goods").parentElement;
  goods.disabled = WITHOUT_TERMS.includes(type.value);
  price.disabled = currency.disabled = goods.disabled;
}

export async function openCorrection(url, line, pantry) {
  const { saved, problem } = await call(url).catch((error) => ({ problem: error.message }));
  const reading = saved ?? line.reading;
  const types = Object.entries(TYPES[line.role]);
  const amountField = ({ good, label }) =>
    html("label", {}, label, html("input", { "data-good": good, type: "number", min: 0, step: "any", value: reading.quantity?.[good] }));

  byId("correct-text").textContent = line.text;
  byId("correct-title").textContent = saved ? "Change your correction" : "Correct this reading";
  byId("correct-error").textContent = problem ?? "";
  byId("correct-goods").replaceChildren(...pantry.map(amountField));
  form.elements.type.replaceChildren(...types.map(([value, name]) => html("option", { value, selected: value === reading.type }, name)));
  form.elements.price.value = reading.price?.value ?? "";
  form.elements.currency.value = reading.price?.unit ?? shop.currency;
  form.onsubmit = (event) => {
    event.preventDefault();
    call(url, correction()).then(showSaved, (error) => (byId("correct-error").textContent = error.message));
  };
  offerFields();
  dialog.showModal();
}

function correction() {
  const { type, price, currency } = form.elements;
  if (WITHOUT_TERMS.includes(type.value)) return { type: type.value };
  const amounts = [...byId("correct-goods").querySelectorAll("input")].map((field) => [field.dataset.good, Number(field.value)]);
  return {
    type: type.value,
    price: price.value === "" ? null : Number(price.value),
    currency: currency.value.toUpperCase(),
    quantity: Object.fromEntries(amounts.filter(([, amount]) => amount)),
  };
}

function showSaved(corrections) {
  dialog.close();
  showCorrections(corrections, "Saved. It applies here from your next message on.");
}
