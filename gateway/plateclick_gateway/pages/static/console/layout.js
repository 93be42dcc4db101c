// Pieces that several of the console's sections use.

import { button, h, heading } from "../parts/dom.js";

export const number = (value) => value.toLocaleString("en");
export const header = (title, lead) => h("header", heading(title), lead && h("p.lead", lead));

/** Big numbers, from `{ label: value }`. */
export const figures = (values) =>
  h(
    "dl.figures",
    Object.entries(values).map(([label, value]) => h("div", h("dt", label), h("dd", number(value)))),
  );

export const row = (...cells) =>
  h(
    "tr",
    cells.map((cell) => h("td", typeof cell === "number" ? number(cell) : cell)),
  );

/** Returns the `body` to fill, and the `element` around it. */
export function table(label, ...columns) {
  const body = h("tbody");
  const head = h(
    "thead",
    h(
      "tr",
      columns.map((column) => h("th", { scope: "col" }, column)),
    ),
  );
  const vars = Object.fromEntries(columns.map((column, index) => [`column-${index + 1}`, JSON.stringify(column)]));
  return { body, element: h("table", { "aria-label": label, vars }, head, body) };
}

/** A list from the API, a page at a time. `draw(item)` goes into `body`, which is or lies within `element`. */
export async function paged({ stage, call }, route, query, { body, element = body, draw, empty }) {
  const more = button("", () => stage.attempt(loadMore), "Show more");
  let cursor;

  async function load() {
    const page = await call("GET", route, { query: { ...query, cursor } });
    const added = page.items.map(draw);
    body.append(...added);
    more.hidden = !(cursor = page.next_cursor);
    return { ...page, added };
  }

  async function loadMore() {
    if (cursor) (await load()).added[0]?.querySelector("a, button")?.focus();
  }

  const first = await load();
  return first.items.length ? h("div.listing", element, more) : h("div.empty", empty(first));
}
