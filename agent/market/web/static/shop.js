// Dresses the page as a shop. The markup is the bakery's; `data-shop` marks what differs in another.

import { byId, icon, money, redraw, shop } from "./dom.js";

const marked = [...document.querySelectorAll("[data-shop]")].map((element) => [element, element.textContent]);

export function showShop(view) {
  if (JSON.stringify({ ...shop, ...view }) === JSON.stringify(shop)) return;
  Object.assign(shop, view);
  const [ours, rival] = shop.sellers;
  const elsewhere = {
    headline: `${money(shop.budget)}, two sellers, and a lot of haggling to do.`,
    goal: `You score ${shop.goal}.`,
    pantry: "Your goods",
    stock: "Stock up.",
    recipes: "What scores",
    result: "What scored",
  };
  for (const [element, bakery] of marked) {
    const key = element.dataset.shop;
    element.textContent = { ours, rival }[key] ?? (shop.bakery ? bakery : elsewhere[key]);
  }
  byId("logo").setAttribute("href", shop.bakery ? "#cake" : "#parcel");
  byId("favicon").href = `practice/static/${shop.bakery ? "favicon" : "parcel"}.svg`;
  byId("goods-panel").ariaLabel = shop.bakery ? "Kitchen" : "Your goods and what scores";
  redraw(byId("shelf"), shop.goods, (goods) => goods.slice(0, 7).map(icon));
  byId("offers").replaceChildren();
}
