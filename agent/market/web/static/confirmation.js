// The dialog that every purchase goes through: one deal to confirm, or several to choose from.

import { byId, html, icon, money, party, redraw, single } from "./dom.js";

export function showConfirmations({ confirmations: deals, budget }, answer) {
  const dialog = byId("confirm");
  if (!deals.length) return dialog.close();
  const alone = deals.length === 1;
  const decline = single(() => answer(deals[0].number, false)); // which declines them all
  const agree = ({ number }, label) => html("button", { type: "button", class: "primary", click: single(() => answer(number, true)) }, label);
  const total = ({ price }) => html("p", { class: "total" }, "Total", html("strong", { class: "price" }, money(price)));
  const receipt = (deal) =>
    html(
      "div",
      { class: "deal" },
      html("ul", { class: "receipt" }, deal.items.map(({ good, text }) => html("li", {}, icon(good), text))),
      total(deal),
      html("p", { class: "muted" }, `You will have ${money(budget - deal.price)} left.`),
    );
  const choice = (deal) =>
    html("div", { class: "deal card", ...party(deal.seller) }, html("p", {}, deal.goods), total(deal), agree(deal, `Buy from ${deal.seller}`));

  byId("confirm-title").textContent = alone ? `Buy from ${deals[0].seller}?` : "Both accepted: choose one";
  redraw(byId("confirm-terms"), [deals, budget], () => deals.map(alone ? receipt : choice));
  redraw(byId("confirm-actions"), deals, () => [
    html("button", { type: "button", click: decline }, alone ? "Decline" : "Decline both"),
    alone && agree(deals[0], "Confirm purchase"),
  ]);
  dialog.oncancel = decline;
  if (!dialog.open) dialog.showModal();
}
