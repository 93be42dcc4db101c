// The catalog, with search and the flags that need an operator's attention.

import { recipeButton } from "../parts/dish.js";
import { chip, chips, fill, h, searchForm } from "../parts/dom.js";
import { figures, header, paged } from "./layout.js";
import { flagsOf, reviewOpener } from "./review.js";

const PAGE = 48;
const FLAGS = {
  "": "All",
  has_unknown_lines: "Unknown ingredients",
  photo_flagged: "Flagged photos",
  photo_failed: "Failed photos",
};

export async function catalogSection(app) {
  const { t, stage, call } = app;
  const holder = h("div");
  const wanted = { q: "", flag: "" };

  function card(recipe) {
    const flags = h("span.tags", flagsOf(recipe));
    const open = reviewOpener(app, (reviewed) => fill(flags, flagsOf(reviewed)));
    return h("li", recipeButton(t, recipe, open, {}, flags));
  }

  async function load() {
    const { q, flag } = wanted;
    const empty = () =>
      q || flag
        ? "No recipe matches."
        : ["The catalog is empty. ", h("a", { href: "#import" }, "Import some recipes.")];
    const query = { q, limit: PAGE, ...(flag && { [flag]: true }) };
    fill(holder, await paged(app, "recipes", query, { body: h("ul.cards.small"), draw: card, empty }));
  }

  function narrow(changes) {
    Object.assign(wanted, changes);
    stage.attempt(load);
  }

  const choice = ([flag, label]) =>
    chip(label, { type: "radio", name: "flag", checked: !flag, onchange: () => narrow({ flag }) });
  const [status] = await Promise.all([call("GET", "catalog"), load()]);
  return [
    header("Catalog"),
    figures({
      Recipes: status.recipes,
      "With photos": status.with_photos,
      "Flagged photos": status.flagged_photos,
      "With unknown ingredients": status.with_unknown_lines,
      "Not ready yet": status.waiting,
    }),
    status.problem && h("p.caution", status.problem),
    h(
      "div.narrowing",
      searchForm("Search recipes", (q) => narrow({ q })),
      chips("Show", Object.entries(FLAGS).map(choice)),
    ),
    holder,
  ];
}
