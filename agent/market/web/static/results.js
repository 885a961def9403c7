// The end of a round: scores, the best bake, the sellers' costs and a chart of prices.

import { avatar, byId, clock, counted, displayName, html, icon, money, party, shop, svg } from "./dom.js";
import { roleOf } from "./panels.js";

export function showResults(state) {
  const { results, settings } = state;
  const spent = state.fullBudget - state.budget;
  byId("scores").replaceChildren(
    score("Human", shop.bakery ? "value baked" : "value gained", state.value, `${money(spent)} spent, ${money(state.budget)} unspent`),
    ...results.sellers.map(({ name, profit, revenue, deals }) =>
      score(name, `${roleOf(name, settings)}, profit`, profit, `${counted(deals, "sale")} for ${money(revenue)}`),
    ),
  );
  byId("baked").replaceChildren(...baked(results));
  byId("costs").replaceChildren(costs(results.sellers, state.pantry));
  drawChart(results.prices);
}

const score = (name, kind, value, detail) =>
  html(
    "article",
    { class: "score card", ...party(name) },
    html("h3", {}, avatar(name), html("span", {}, displayName(name), " ", html("small", {}, kind))),
    html("strong", { class: "price" }, money(value)),
    html("p", { class: "muted" }, detail),
  );

function baked({ baked: items, leftovers }) {
  const item = (each) => html("li", {}, icon(each.icon), html("span", {}, each.text), html("strong", {}, money(each.value)));
  return [
    items.length ? html("ul", { class: "receipt" }, items.map(item)) : html("p", {}, "Nothing that scores this time."),
    html("p", { class: "muted" }, leftovers ? `Left over: ${leftovers}.` : "Nothing left over."),
  ];
}

function costs(sellers, pantry) {
  const row = ({ good, name }) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, icon(good), name),
      sellers.map((seller) => html("td", {}, money(seller.costs[good]))),
    );
  const head = html("tr", {}, ["Unit cost", ...sellers.map(({ name }) => name)].map((name) => html("th", { scope: "col" }, name)));
  return html("table", {}, html("thead", {}, head), html("tbody", {}, pantry.map(row)));
}

/** Round values from 0 that reach past `most`, in at most five steps. */
function ticks(most, steps) {
  const step = steps.find((each) => most / each <= 5) ?? 10 ** Math.ceil(Math.log10(most / 5));
  return Array.from({ length: Math.floor(most / step) + 2 }, (_, index) => index * step);
}

const SIDESTEPS = [0, 5, -5, 10, -10, 15, -15, 20, -20, 25, -25, 30, -30];

export function drawChart(points) {
  const box = byId("chart");
  if (!points.length) return box.replaceChildren(html("p", { class: "muted" }, "Nobody named a price."));
  const [width, height, left, right, top, bottom] = [Math.max(260, box.clientWidth), 250, 44, 18, 12, 26];
  const times = ticks(points.at(-1).time, [1, 2, 5, 10, 15, 30, 60, 120, 300, 600]);
  const prices = ticks(Math.max(...points.map(({ price }) => price)), [1, 2, 5, 10, 20, 50, 100, 200, 500]);
  const x = (time) => left + (time / times.at(-1)) * (width - left - right);
  const y = (price) => height - bottom - (price / prices.at(-1)) * (height - top - bottom);
  const describe = ({ speaker, sale, goods, price, time }) =>
    `${clock(time)}: ${displayName(speaker)} ${sale ? "sold" : "offered"} ${[goods, money(price)].filter(Boolean).join(" at ")}`;

  // A dot that would cover another party's steps sideways, so its price stays true.
  const placed = [];
  for (const point of points) {
    const [cx, cy, r] = [x(point.time), y(point.price), point.sale ? 7 : 4.5];
    const near = placed.filter((other) => other.speaker !== point.speaker && Math.abs(other.cy - cy) < other.r + r);
    const isClear = (at) => at >= left && at <= width - right && near.every((other) => Math.abs(other.cx - at) > other.r + r);
    placed.push({ ...point, cx: SIDESTEPS.map((step) => cx + step).find(isClear) ?? cx, cy, r });
  }

  // A line joins one party's prices for the same goods, up to a sale.
  const latest = new Map();
  const links = placed.map((point) => {
    const before = latest.get(point.speaker);
    latest.set(point.speaker, point);
    if (point.sale) latest.clear();
    if (before?.goods !== point.goods) return null;
    const ends = { x1: before.cx, y1: before.cy, x2: point.cx, y2: point.cy };
    return svg("line", { class: "link", ...party(point.speaker), ...ends });
  });
  const dot = (point) =>
    svg(
      "circle",
      { class: point.sale ? "dot sale" : "dot", ...party(point.speaker), cx: point.cx, cy: point.cy, r: point.r },
      svg("title", {}, describe(point)),
    );
  const brief = (price) => `${shop.currency === "USD" ? "$" : ""}${price.toLocaleString("en-US", { notation: "compact" })}`;
  box.replaceChildren(
    svg(
      "svg",
      { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": points.map(describe).join(". ") },
      prices.map((price) => svg("line", { class: "grid", x1: left, x2: width - right, y1: y(price), y2: y(price) })),
      prices.map((price) => svg("text", { x: left - 8, y: y(price) + 4, "text-anchor": "end" }, brief(price))),
      times.map((time) => svg("text", { x: x(time), y: height - 6, "text-anchor": "middle" }, clock(time))),
      links,
      placed.map(dot),
    ),
    html(
      "ul",
      { class: "legend" },
      [...shop.sellers, "Human"].map((name) => html("li", party(name), displayName(name))),
      html("li", { class: "sale" }, "Sale"),
    ),
  );
}
