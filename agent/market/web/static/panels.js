// What stands beside the chat: offers, pantry, recipes and example phrases.

import { avatar, byId, html, icon, money, party, redraw, shop, single } from "./dom.js";

const RIVALS = {
  steady: "steady trader",
  sample: "sample agent",
  fixed: "fixed markup",
  undercutter: "undercutter",
  ours: "this agent",
  remote: "remote agent",
};

/** A study does not say which seller is which. */
export const roleOf = (seller, { rival }) => rival && RIVALS[seller === shop.sellers[0] ? "ours" : rival];

export function showOffers({ offers, budget, settings }, say) {
  for (const [index, seller] of shop.sellers.entries()) {
    const row = byId("offers");
    const card = row.children[index] ?? row.appendChild(html("article", { class: "offer card", ...party(seller) }));
    const offer = offers[seller];
    const beaten = Object.values(offers).some((other) => other.goods === offer?.goods && other.price > offer.price);
    const affordable = offer?.price <= budget;
    const tag = affordable ? beaten && "Cheaper" : "Over budget";
    redraw(card, [offer, tag, settings], () => [
      html("h2", {}, avatar(seller), html("span", {}, seller, " ", html("small", {}, roleOf(seller, settings)))),
      html("p", { class: offer ? "goods" : "goods muted" }, offer ? offer.goods : "No offer on the table"),
      offer &&
        html(
          "div",
          { class: "terms" },
          html("strong", { class: "price" }, money(offer.price)),
          tag && html("span", { class: affordable ? "tag good" : "tag bad" }, tag),
          affordable &&
            html(
              "button",
              { type: "button", "aria-label": `Accept ${seller}'s offer`, click: single(() => say(offer.acceptance)) },
              "Accept",
            ),
        ),
    ]);
  }
}

export function showKitchen({ pantry, recipes }) {
  redraw(byId("pantry"), pantry, () =>
    pantry.map(({ good, name, countedAs, amount, shown }) =>
      html(
        "li",
        { class: amount ? "" : "none", title: `${shown} ${countedAs}`, "data-good": good },
        icon(good),
        html("strong", {}, shown),
        html("span", {}, name),
      ),
    ),
  );
  const started = pantry.some(({ amount }) => amount);
  redraw(byId("recipes"), [recipes, started], () => recipes.map((each) => recipe(each, started)));
}

function recipe({ name, title, made, worth, ingredients, count, missing, flavourings }, started) {
  const flavouring = ({ good, text, bonus }) =>
    html("li", {}, icon(good), html("span", {}, text), html("span", {}, `+${bonus.map((each) => money(each)).join("–")}`));
  return html(
    "article",
    { class: "recipe", "data-recipe": name },
    icon(name),
    html("h3", {}, title, " ", html("small", {}, `worth ${money(worth)}`)),
    html("span", { class: count ? "tag good" : "tag" }, `${count} ${made ? "ready" : "bought"}`),
    made && html("p", {}, ingredients),
    flavourings.length > 0 && html("ul", { "aria-label": "One flavouring each" }, flavourings.map(flavouring)),
    made && started && missing !== ingredients && html("p", { class: "missing" }, `One more needs ${missing}.`),
  );
}

function examplePhrases({ offers, budget }) {
  const [us, rival] = shop.sellers;
  const [ours, theirs] = [offers[us], offers[rival]];
  if (!ours && !theirs) return shop.openings;
  const lower = ({ price }) => money(Math.min(budget, Math.ceil(price * 7.5) / 10));
  // The rival may be the sample agent, which keeps no thread, so it is always told the goods.
  return [
    ours ? `${us}, how about ${lower(ours)}?` : `${us}, how much for ${theirs.goods}?`,
    theirs ? `${us}, ${rival} offered ${money(theirs.price)}. Can you beat that?` : `${rival}, how much for ${ours.goods}?`,
    ours && shop.addition,
    "That's too expensive",
  ].filter(Boolean);
}

export function showExamples(state) {
  const use = (phrase) => {
    byId("text").value = phrase;
    byId("text").focus();
  };
  redraw(byId("examples"), examplePhrases(state), (phrases) =>
    phrases.map((phrase) => html("button", { type: "button", class: "small", click: () => use(phrase) }, phrase)),
  );
}
