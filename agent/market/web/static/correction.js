// The dialog that saves a misread message, with its right reading, as a training example.

import { call } from "./api.js";
import { byId, counted, html } from "./dom.js";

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

const dialog = byId("correct");
const form = byId("correct-form");
byId("correct-cancel").onclick = byId("correct-done").onclick = () => dialog.close();

export function openCorrection(url, line, pantry) {
  const { reading } = line;
  const types = Object.entries(TYPES[line.role]);
  const amountField = ({ good, label }) =>
    html("label", {}, label, html("input", { name: good, type: "number", min: 0, step: "any", value: reading.quantity?.[good] }));

  byId("correct-text").textContent = line.text;
  byId("correct-error").textContent = "";
  byId("correct-goods").replaceChildren(...pantry.map(amountField));
  form.elements.type.replaceChildren(...types.map(([value, name]) => html("option", { value, selected: value === reading.type }, name)));
  form.elements.price.value = reading.price?.value ?? "";
  form.elements.currency.value = reading.price?.unit ?? "USD";
  form.onsubmit = (event) => {
    event.preventDefault();
    call(url, correction(pantry)).then(showSaved, (error) => (byId("correct-error").textContent = error.message));
  };
  form.hidden = false;
  byId("correct-saved").hidden = true;
  dialog.showModal();
}

function correction(pantry) {
  const { type, price, currency } = form.elements;
  const amounts = pantry.map(({ good }) => [good, Number(form.elements[good].value)]);
  return {
    type: type.value,
    price: price.value === "" ? null : Number(price.value),
    currency: currency.value.toUpperCase(),
    quantity: Object.fromEntries(amounts.filter(([, amount]) => amount)),
  };
}

function showSaved({ path, count, commands }) {
  form.hidden = true;
  byId("correct-saved").hidden = false;
  byId("correct-report").replaceChildren(
    html("p", {}, html("strong", {}, "Saved. "), `This file now holds ${counted(count, "example")}:`),
    html("pre", {}, path),
    html("p", {}, "Train a model with them, and check it:"),
    html("pre", {}, commands.train),
    html("pre", {}, commands.evaluate),
  );
  byId("correct-done").focus();
}
