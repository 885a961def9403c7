// The transcript. Each message opens to show how it was read.

import { avatar, byId, clock, displayName, html, money } from "./dom.js";

const ENTITY_NAMES = { good: "good", "sys-number": "number", "sys-currency": "money", avatarName: "seller" };

const scroller = byId("scroller");
let following = true; // the newest message stays in view, unless the user has gone back to read
let lastTop = 0;

function follow() {
  if (following) scroller.scrollTop = scroller.scrollHeight;
}

scroller.onscroll = () => {
  const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;
  following = atEnd || (following && scroller.scrollTop >= lastTop);
  lastTop = scroller.scrollTop;
};
new ResizeObserver(follow).observe(scroller);

export function addLines(lines, correct) {
  for (const line of lines) {
    byId("log").append(message(line, correct));
    if (line.sale) {
      const terms = `${line.offer.goods} from ${line.speaker} for ${money(line.offer.price)}`;
      byId("log").append(html("p", { class: "event sale" }, `You bought ${terms}.`));
    }
  }
  following ||= lines.some((line) => line.role === "buyer");
  if (lines.length) follow();
}

function message(line, correct) {
  const refused = line.refusal !== null;
  const summary = html(
    "summary",
    {},
    html(
      "span",
      { class: "byline" },
      html("strong", {}, displayName(line.speaker)),
      " ",
      html("span", { "aria-hidden": "true" }, clock(line.time)),
      html("span", { class: "hint", "aria-hidden": "true" }, "how it was read"),
    ),
    html("span", { class: "text" }, refused ? refusal(line) : line.text),
  );
  // Built on opening, so that the live region announces the message alone.
  const toggle = ({ target }) => {
    if (!target.open) return;
    if (target.children.length === 1) target.append(inspector(line, correct));
    target.scrollIntoView({ block: "nearest" });
  };
  return html(
    "div",
    { class: `message ${line.role}${refused ? " refused" : ""}`, "data-party": line.speaker },
    line.role === "seller" && avatar(line.speaker),
    html("details", { toggle }, summary),
  );
}

function refusal({ refusal: rationale, speaker, offer }) {
  if (rationale === "Insufficient budget") return `No sale: ${money(offer.price)} is more than you have left.`;
  if (rationale === "User rejected bid offer") return `No sale: you declined ${speaker}'s deal.`;
  return `The referee stopped this message: ${rationale}`;
}

function inspector(line, correct) {
  const { reading, offer } = line;
  const rows = [
    ["Intents", line.intents.length && html("div", { class: "intents" }, line.intents.flatMap(intent))],
    ["Read as", bid(reading.type, line.readGoods, reading.price)],
    ["No amount", reading.missingAmounts?.join(", ")],
    ["Not sold", reading.unknownGoods?.join(", ")],
    ["Addressed to", line.role === "buyer" && (line.addressee ?? "Nobody: only a name at the very start counts")],
    ["Bid sent", offer && bid(line.bid.type, offer.goods, line.bid.type !== "Reject" && line.bid.price)],
    ["Reason", line.reason && line.reason[0].toUpperCase() + line.reason.slice(1).replace(/\.?$/, ".")],
    ["Refused", line.refusal],
  ];
  return html(
    "div",
    { class: "inspector", "aria-live": "off" },
    html("p", { class: "entities" }, line.pieces.map(piece)),
    html(
      "dl",
      {},
      rows.filter(([, value]) => value).flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]),
    ),
    html("button", { type: "button", class: "small", click: () => correct(line) }, "Misread? Correct it"),
  );
}

function piece({ text, entity, value }) {
  if (!entity) return text;
  const label = ENTITY_NAMES[entity] ?? entity;
  return html("mark", { "data-entity": label, title: `${entity}: ${value}` }, text, html("small", {}, label));
}

const intent = ({ name, confidence }) => [
  html("span", {}, name),
  html("progress", { value: confidence, max: 1, "aria-hidden": "true" }),
  html("span", {}, `${Math.round(confidence * 100)}%`),
];

function bid(type, goods, price) {
  const terms = [goods, price && money(price.value, price.unit)].filter(Boolean).join(" for ");
  return [html("code", {}, type), ` ${terms}`];
}
