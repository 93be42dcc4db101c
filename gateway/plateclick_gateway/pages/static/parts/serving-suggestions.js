// Serving suggestions: foods that a recipe names, but that the dietary filter does not count.

import { h } from "./dom.js";

const FIELD_STRING_KEYS = { instructions: "suggestion.method", description: "suggestion.description" };

function listSuggestions(recipe) {
  return recipe.dismissed_mentions.filter((mention) => mention.reason === "serving_suggestion");
}

/** Returns the label of each dietary restriction of `user` that the food in `suggestion` may violate. */
function listConflictLabels(t, suggestion, user) {
  return [
    ["limit.allergens", user.allergens, suggestion.allergens],
    ["limit.diets", user.diets, suggestion.ruled_out],
    ["limit.avoid", user.avoided_foods, suggestion.foods],
  ].flatMap(([stringKey, restrictions, violatedRestrictions]) =>
    restrictions
      .filter((name) => violatedRestrictions.includes(name))
      .map((name) => t(stringKey, { name: t.named(name) })),
  );
}

function formatFoods(t, suggestions) {
  const names = new Set(suggestions.map((suggestion) => t.named(suggestion.food)));
  return new Intl.ListFormat(t("locale")).format(names);
}

/** Returns one paragraph for each recipe field that has suggestions. They belong below the list of allergens. */
export function createSuggestionNotes(t, recipe) {
  const suggestionsByKey = Map.groupBy(
    listSuggestions(recipe),
    (suggestion) => FIELD_STRING_KEYS[suggestion.field] ?? "suggestion.other",
  );
  return [...suggestionsByKey].map(([stringKey, suggestions]) =>
    h("p.note.serving-note", t(stringKey, { foods: formatFoods(t, suggestions) })),
  );
}

/** Returns a warning about the suggestions that conflict with the restrictions of `user`, or null if none does. */
export function createConflictWarning(t, recipe, user) {
  const conflicts = listSuggestions(recipe).filter((suggestion) => listConflictLabels(t, suggestion, user).length);
  if (!conflicts.length) return null;
  const sentences = new Set(conflicts.map((suggestion) => suggestion.words));
  const labels = new Set(conflicts.flatMap((suggestion) => listConflictLabels(t, suggestion, user)));
  return h(
    "div.callout",
    { role: "note" },
    h("p.caution", t("suggestion.conflict", { foods: formatFoods(t, conflicts) })),
    [...sentences].map((sentence) => h("p", { dir: "auto" }, h("q", sentence))),
    h(
      "p.tags",
      h("span.note", t("suggestion.limits")),
      [...labels].map((label) => h("span.tag.warning", label)),
    ),
  );
}
