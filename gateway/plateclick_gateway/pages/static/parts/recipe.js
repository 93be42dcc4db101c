// A recipe, to be read.

import { duration, facts, picture } from "./dish.js";
import { h } from "./dom.js";
import { createSuggestionNotes } from "./serving-suggestions.js";

const NUTRIENTS = ["calories_kcal", "protein_g", "fat_g", "carbohydrate_g", "sugar_g", "fibre_g", "sodium_mg"];

const section = (title, ...content) => h("section", h("h3", title), content);
const list = (tag, lines) =>
  h(
    tag,
    lines.map((line) => h("li", { dir: "auto" }, line)),
  );

/** `controls` go under the title. */
export function recipeView(t, recipe, ...controls) {
  const serves = recipe.servings && t("recipe.serves", { count: recipe.servings });
  const price = recipe.price != null && t("recipe.price", { price: formatPrice(t, recipe.price) });
  const isListComplete = recipe.ingredients_complete && !recipe.warnings.some(({ code }) => code === "menu_description");
  return h(
    "article.recipe",
    picture(recipe, { large: true }),
    h(
      "div",
      h("h2", { dir: "auto" }, recipe.title),
      h("p.facts", facts(recipe.cuisine && t.named(recipe.cuisine), duration(t, recipe.total_minutes), serves, price)),
      recipe.description && h("p.description", { dir: "auto" }, recipe.description),
      controls,
      allergens(t, recipe),
      recipe.ingredients.length &&
        section(
          t(isListComplete ? "recipe.ingredients" : "recipe.someIngredients"),
          list("ul", recipe.ingredients),
        ),
      recipe.instructions.length && section(t("recipe.method"), list("ol", recipe.instructions)),
      nutrition(t, recipe.nutrition),
      h("p.credit", recipe.credit, " ", source(t, recipe.source_url)),
    ),
  );
}

function formatPrice(t, price) {
  return price.toLocaleString(t("locale"), { minimumFractionDigits: Number.isInteger(price) ? 0 : 2 });
}

function allergens(t, recipe) {
  const found = Object.keys(recipe.allergens);
  const note = !recipe.allergens_complete
    ? "recipe.allergensUnknown"
    : found.length
      ? "recipe.allergensKnown"
      : "recipe.allergensNone";
  return section(
    t("recipe.allergens"),
    found.length &&
      h(
        "ul.tags",
        found.map((name) => h("li.tag.warning", t.named(name))),
      ),
    h(recipe.allergens_complete ? "p.note" : "p.note.caution", t(note)),
    recipe.diets.length && h("p.note", t("recipe.suits", { diets: recipe.diets.map(t.named).join(", ") })),
    createSuggestionNotes(t, recipe),
  );
}

function nutrition(t, amounts) {
  const known = NUTRIENTS.filter((name) => amounts[name] != null);
  const entry = (name) => h("div", h("dt", t.named(name)), h("dd", String(Math.round(amounts[name]))));
  return known.length && section(t("recipe.nutrition"), h("dl.nutrition", known.map(entry)));
}

/** Only a web address becomes a link. */
function source(t, url) {
  const isWeb = /^https?:\/\//i.test(url) && URL.canParse(url);
  return isWeb
    ? h(
        "a",
        { href: url, target: "_blank", rel: "noopener noreferrer" },
        t("recipe.source", { host: new URL(url).host }),
      )
    : url;
}
