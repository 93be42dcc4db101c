// What an operator should correct or confirm in a recipe, and how.

import { h } from "../parts/dom.js";
import { DIETS } from "../parts/limits.js";
import { createQuotation, getFieldLabel } from "./evidence.js";

const SUB_RECIPE_PREFIX = "sub_recipes: ";
const WITHHELD_SENTENCE = "The dish is withheld from users with dietary restrictions";
const LIST_FORMAT = new Intl.ListFormat("en");

/** The texts for each warning code of the API, and for the last three, which `listWarnings` adds. */
const WARNING_TYPES = {
  unread_codes: {
    title: "Unread allergen codes",
    advice: `${WITHHELD_SENTENCE}, even with a review. Import its file again with an allergen code scheme or a legend.`,
    link: { href: "#import", label: "Open the import form" },
  },
  unknown_allergen: {
    title: "Unknown allergen name",
    advice:
      "A known food counts for avoid lists. Any other name withholds the dish from users with dietary restrictions: " +
      "correct it in the source, and import that again.",
  },
  menu_description: {
    title: "Menu description",
    advice:
      "The dish has a price but few or no amounts, so its ingredient list counts as partial. " +
      "If the list is complete, set ingredients_complete to true in its file or through the API.",
    isCoveredByReview: true,
    hasQuotation: false,
  },
  review_overruled: {
    title: "Review overruled",
    advice: "If the recipe is right, correct the review below. If not, correct the recipe, and review it again.",
  },
  unknown_food: {
    title: "Unknown food in the review",
    advice: "This name has no effect. Replace it below, under “Foods that it is free from”.",
  },
  text_too_long: {
    title: "Text too long",
    advice: `${WITHHELD_SENTENCE}, because part of this field was not analyzed. Shorten it.`,
  },
  missing_sub_recipe: {
    title: "Missing sub-recipe",
    advice: "This recipe, or one that it uses, is not in the catalog. Import it with this title or id.",
    isCoveredByReview: true,
  },
  unknown_line: {
    title: "Not understood",
    advice:
      "Correct the line, or add its words to your custom foods file. " +
      "If the line points to another recipe, import that recipe.",
    isCoveredByReview: true,
  },
  incomplete_list: {
    title: "Incomplete ingredient list",
    advice: "The list of this dish, or of a sub-recipe, is missing or partial. Complete it.",
    isCoveredByReview: true,
    hasQuotation: false,
  },
};

export function getWarningTitle(code) {
  return WARNING_TYPES[code]?.title ?? "Warning";
}

/** Returns the API's warnings, and the other causes of an incomplete analysis in the same shape. */
function listWarnings(recipe) {
  const lineWarnings = recipe.unknown_lines.map((line) =>
    line.startsWith(SUB_RECIPE_PREFIX)
      ? { code: "missing_sub_recipe", field: "sub_recipes", words: line.slice(SUB_RECIPE_PREFIX.length) }
      : { code: "unknown_line", field: "ingredients", words: line },
  );
  const warnings = [...recipe.warnings, ...lineWarnings];
  const isListPartial = !recipe.ingredients_complete || !recipe.ingredients.length;
  if (!recipe.allergens_complete && (isListPartial || !warnings.length)) warnings.push({ code: "incomplete_list" });
  return warnings;
}

/** Returns a sentence that names the restriction of each of the `review_overruled` warnings. */
function describeOverruling(t, warnings) {
  const restrictions = [...new Set(warnings.map((warning) => warning.restriction))];
  const { diets, contents } = Object.groupBy(restrictions, (name) => (DIETS.includes(name) ? "diets" : "contents"));
  const clauses = [
    contents && `also counts as containing ${LIST_FORMAT.format(contents.map(t.named))}`,
    diets && `is not ${diets.map(t.named).join(" or ")}`,
  ];
  return `The dish ${clauses.filter(Boolean).join(", and ")}.`;
}

/** Returns one quotation for each distinct field and words among `warnings`. */
function createQuotations(warnings) {
  const warningsByText = new Map(warnings.map((warning) => [`${warning.field}: ${warning.words}`, warning]));
  return [...warningsByText.values()].map(({ field, words }) => createQuotation(getFieldLabel(field), words));
}

/** Returns one callout for each warning code of `recipe`. */
export function createWarningCallouts(t, recipe) {
  const reviewAdvice = recipe.review ? "Until then, the review is used instead." : "Or review the dish below.";
  return [...Map.groupBy(listWarnings(recipe), (warning) => warning.code)].map(([code, warnings]) => {
    const { advice = warnings[0].text, link, isCoveredByReview, hasQuotation = true } = WARNING_TYPES[code] ?? {};
    return h(
      "div.callout",
      { role: "note", "aria-label": getWarningTitle(code) },
      h("p.caution", getWarningTitle(code)),
      code === "review_overruled" && h("p", describeOverruling(t, warnings)),
      hasQuotation && createQuotations(warnings),
      h("p.note", advice, " ", isCoveredByReview && reviewAdvice, link && h("a", { href: link.href }, link.label)),
    );
  });
}

/** Returns the message for a review that has just been saved, naming each part of it that has no effect. */
export function describeSavedReview(t, recipe) {
  const warningsByCode = Object.groupBy(recipe.warnings, (warning) => warning.code);
  const { review_overruled: overrulings, unknown_food: unknownFoods } = warningsByCode;
  return [
    overrulings
      ? h("p.caution", `The review is saved, but overruled. ${describeOverruling(t, overrulings)}`)
      : h("p", "The review is saved."),
    createQuotations(overrulings ?? []),
    unknownFoods &&
      h("p.caution", `Not a known food, and so ignored: ${unknownFoods.map(({ words }) => `“${words}”`).join(", ")}.`),
    !recipe.allergens_complete && h("p.caution", `${WITHHELD_SENTENCE} until the warnings above are resolved.`),
  ];
}
