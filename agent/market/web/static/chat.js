// The transcript. Each message opens to show how it was read.

import { avatar, byId, clock, displayName, html, money, party } from "./dom.js";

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

// The whole log is one stop for the Tab key, and the arrows move within it.
const log = byId("log");

function setTabStop(summary) {
  log.querySelector('summary[tabindex="0"]')?.setAttribute("tabindex", -1);
  summary.tabIndex = 0;
}

log.addEventListener("focusin", ({ target }) => target.matches("summary") && setTabStop(target));
log.onkeydown = (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step || !event.target.matches("summary")) return;
  const summaries = [...log.querySelectorAll("summary")];
  summaries[summaries.indexOf(event.target) + step]?.focus();
  event.preventDefault();
};

let asked; // the buyer's newest line, which collects the sellers' answers
const shown = new Map(); // by number

/** `followed` has the commands of earlier lines, as our seller has since read them. */
export function addLines(lines, followed, correct) {
  for (const [number, commands] of Object.entries(followed)) Object.assign(shown.get(Number(number)) ?? {}, commands);
  for (const line of lines) {
    shown.set(line.number, line);
    if (line.role === "buyer") asked = Object.assign(line, { answers: [] });
    else asked?.answers.push(line);
    const added = log.appendChild(message(line, correct));
    const summary = added.querySelector("summary");
    if (summary && !log.contains(document.activeElement)) setTabStop(summary);
    if (line.sale) {
      const terms = `${line.offer.goods} from ${line.speaker} for ${money(line.offer.price)}`;
      log.append(html("p", { class: "event sale" }, `You bought ${terms}.`));
    }
  }
  following ||= lines.some((line) => line.role === "buyer");
  if (lines.length) follow();
}

function message(line, correct) {
  const content = [
    html(
      "span",
      { class: "byline" },
      html("strong", {}, displayName(line.speaker)),
      " ",
      html("span", { "aria-hidden": "true" }, clock(line.time)),
      html("span", { class: "hint inside", "aria-hidden": "true" }, "how it was read"),
    ),
    html("span", { class: "text" }, line.note ?? line.text),
  ];
  // Built on opening, so that the live region announces the message alone.
  const toggle = ({ target }) => {
    if (!target.open) return;
    target.children[1]?.remove(); // an answer may have come since
    target.append(inspector(line, correct));
    target.scrollIntoView({ block: "nearest" });
  };
  return html(
    "div",
    { class: `message ${line.role}${line.note ? " refused" : ""}`, ...party(line.speaker) },
    line.role === "seller" && avatar(line.speaker),
    line.reading // A study sends none.
      ? html("details", { class: "bubble", toggle }, html("summary", { tabindex: -1 }, content))
      : html("div", { class: "bubble" }, html("div", { class: "plain" }, content)),
  );
}

function inspector(line, correct) {
  const { reading, offer } = line;
  const rows = [
    ["Intents", line.intents.length && html("div", { class: "intents" }, line.intents.flatMap(intent))],
    ["Read as", bid(reading.type, line.readGoods, reading.price)],
    ["Decided by", line.corrected && "Your correction of these words"],
    ["Read by", !line.corrected && sentence(line.readBy)],
    ["Commands", line.commands.length && line.commands.map((command) => html("div", {}, html("code", {}, command)))],
    ["Bare number", line.countOrPrice.length && `${line.countOrPrice.join(", ")}: a count or a price, which the seller decides from the conversation`],
    ["Unclear unit", Object.entries(reading.unclearUnits ?? {}).map(([good, unit]) => `${unit} of ${good}`).join(", ")],
    ["No amount", reading.missingAmounts?.join(", ")],
    ["Not sold", reading.unknownGoods?.join(", ")],
    ["Addressed to", line.role === "buyer" && (line.addressee ?? "Nobody: only a name at the very start counts")],
    ...(line.answers ?? []).map((answer) => [`${answer.speaker} made of it`, outcome(answer)]),
    ["Bid sent", offer && bid(line.bid.type, offer.goods, line.bid.type !== "Reject" && line.bid.price)],
    ["Reason", sentence(line.reason)],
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

const sentence = (reason) => reason && reason[0].toUpperCase() + reason.slice(1).replace(/\.?$/, ".");

function outcome({ bid: sent, offer, reason }) {
  const terms = offer ? bid(sent.type, offer.goods, sent.type !== "Reject" && sent.price) : ["No bid"];
  return [...terms, `. ${sentence(reason) ?? ""}`];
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

export function bid(type, goods, price) {
  const terms = [goods, price && money(price.value, price.unit)].filter(Boolean).join(" for ");
  return [html("code", {}, type), ` ${terms}`];
}
