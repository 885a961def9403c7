// Elements are built from nodes and strings, never from markup, so chat text stays text.

export const byId = (id) => document.getElementById(id);

/** The shop on show: that of the round, or on the start screen that of the next one. */
export const shop = { sellers: [], currency: "USD" };

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const pictures = new Set([...document.querySelectorAll(".sprite symbol")].map(({ id }) => id));

export const icon = (name) =>
  svg("svg", { class: "icon", "aria-hidden": "true" }, svg("use", { href: `#${pictures.has(name) ? name : "parcel"}` }));

/** The attributes that give an element its party's colour. */
export const party = (name) => ({ "data-party": name, "data-seat": shop.sellers.indexOf(name) });

export const displayName = (speaker) => (speaker === "Human" ? "You" : speaker);

export const avatar = (speaker) =>
  html("span", { class: "avatar", "aria-hidden": "true" }, displayName(speaker)[0]);

/** A fraction of a cent that the buyer typed is shown, never rounded up. */
export const money = (value, currency = shop.currency) =>
  ["USD", "EUR", "GBP"].includes(currency)
    ? value.toLocaleString("en-US", { style: "currency", currency, maximumFractionDigits: 6 })
    : `${value.toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 6 })} ${currency}`;

export const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** A click handler for which a double click counts once. */
export const single = (handler) => (event) => {
  event.preventDefault();
  if (!(event.detail > 1)) handler();
};

const drawn = new WeakMap();

/** Redraw only when `data` has changed, so that focus and selection survive. */
export function redraw(element, data, build) {
  const key = JSON.stringify(data);
  if (drawn.get(element) === key) return;
  drawn.set(element, key);
  element.replaceChildren(...[build(data)].flat().filter(Boolean));
}
