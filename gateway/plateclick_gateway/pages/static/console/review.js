// A recipe as the operator sees it: what was found in it and why, and their review of its allergens and diets.

import { button, chip, chips, form, h, tickedIn } from "../parts/dom.js";
import { path } from "../parts/http.js";
import { ALLERGENS, DIETS } from "../parts/limits.js";
import { recipeView } from "../parts/recipe.js";
import { createEvidenceLists } from "./evidence.js";
import { createFreeFromField } from "./free-from.js";
import { createWarningCallouts, describeSavedReview, getWarningTitle } from "./warnings.js";

const PHOTO_FLAGS = { no_food: "Photo shows no food", placeholder: "Placeholder photo" };

export function flagsOf(recipe) {
  const warningCodes = new Set(recipe.warnings.map((warning) => warning.code));
  const warnings = [
    !recipe.allergens_complete && "Allergens unknown",
    recipe.unknown_lines.length && "Unknown lines",
    ...[...warningCodes].map(getWarningTitle),
    recipe.photo_flag && PHOTO_FLAGS[recipe.photo_flag],
    recipe.photo_error && "Photo failed",
    !recipe.embedded && "Not embedded yet",
  ];
  return [
    warnings.filter(Boolean).map((text) => h("span.tag.warning", text)),
    recipe.review && !warningCodes.has("review_overruled") && h("span.tag.good", "Reviewed"),
  ];
}

/** Returns `open(id)`. `onChange(recipe)` is told of each review that is saved or removed. */
export function reviewOpener({ t, stage, call }, onChange = () => {}) {
  function view(recipe, outcome) {
    const change = (method, body) =>
      stage.attempt(async () => {
        const changed = await call(method, path`recipes/${recipe.id}/review`, { body });
        const next = view(changed, body ? describeSavedReview(t, changed) : "The review is removed.");
        article.replaceWith(next);
        next.querySelector(".outcome").focus();
        onChange(changed);
      });
    const article = recipeView(t, recipe, findings(t, recipe), reviewForm(t, recipe, outcome, change));
    return article;
  }
  return (id) => stage.attempt(async () => stage.openDialog(view(await call("GET", path`recipes/${id}`))));
}

function findings(t, recipe) {
  const entries = [
    ["Id", [recipe.id]],
    ["Course", [recipe.derived_course]],
    ["Photo", [recipe.photo_error]],
  ].filter(([, lines]) => lines[0]);
  return h(
    "section",
    h("p.tags", flagsOf(recipe)),
    h(
      "dl.findings",
      entries.map(([label, lines]) => [
        h("dt", label),
        h(
          "dd",
          lines.map((line) => h("div", line)),
        ),
      ]),
    ),
    createWarningCallouts(t, recipe),
    createEvidenceLists(t, recipe),
  );
}

function reviewForm(t, recipe, outcome, change) {
  const boxes = (names, ticked) =>
    names.map((value) => chip(t.named(value), { value, checked: ticked.includes(value) }));
  const allergens = chips(
    "Every allergen in the dish",
    boxes(ALLERGENS, recipe.review?.allergens ?? Object.keys(recipe.allergens)),
  );
  const diets = chips("Every diet that it suits", boxes(DIETS, recipe.review?.diets ?? recipe.diets));
  const vouch = h("input", {
    type: "checkbox",
    checked: Boolean(recipe.review?.diets),
    onchange: () => (diets.hidden = !vouch.checked),
  });
  diets.hidden = !vouch.checked;
  const freeFrom = createFreeFromField(recipe.review?.free_from);
  return form(
    ".panel.review",
    () =>
      change("PUT", {
        ...recipe.review,
        allergens: tickedIn(allergens),
        diets: vouch.checked ? tickedIn(diets) : null,
        free_from: freeFrom.getFoods(),
      }),
    h("h3", "Review"),
    h("p.note", "People with allergies will be shown this dish on your word, until its title, description, ingredients or method change."),
    allergens,
    recipe.review?.standard === "eu" &&
      h("p.note", "This review follows the European list, whose tree nuts do not include pine nuts or chestnuts."),
    h("label.switch", vouch, "Review its diets too"),
    diets,
    freeFrom.element,
    h(
      "div.actions",
      h("button.button.small.primary", "Save review"),
      recipe.review && button(".small", () => change("DELETE"), "Remove review"),
    ),
    outcome && h("div.outcome", { tabindex: -1 }, outcome),
  );
}
