// The review form's field for the foods that a recipe is free from.

import { h } from "../parts/dom.js";

/** Returns the `element`, and `getFoods()`, which gives the value for the review's `free_from`. */
export function createFreeFromField(storedFoods = []) {
  const input = h("input", {
    type: "text",
    value: storedFoods.join(", "),
    autocomplete: "off",
    "aria-describedby": "free-from-help",
  });

  function getFoods() {
    // A name that was stored through the API may itself contain a comma.
    if (input.value === input.defaultValue) return storedFoods;
    return [...new Set(input.value.split(",").map((food) => food.trim()))].filter(Boolean);
  }

  const element = h(
    "div.labeled-field",
    h("label", "Foods that it is free from", input),
    h(
      "p.note",
      { id: "free-from-help" },
      "Separate them with commas: pork, mushrooms. Users who avoid only these foods can then be shown the dish.",
    ),
  );
  return { element, getFoods };
}
