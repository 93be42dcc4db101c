// The words in ingredient lines that were not understood, most common first.

import { button, h } from "../parts/dom.js";
import { header, paged, row, table } from "./layout.js";
import { reviewOpener } from "./review.js";

const LEAD =
  "A dish with a line that was not understood is withheld from anyone with an allergy, a diet or a food to avoid. " +
  "Review the dish, correct the line, or add the word to your own file of foods (see docs/ingredients.md).";

export async function unknownSection(app) {
  const open = reviewOpener(app);
  const draw = (line) =>
    row(
      line.words ? h("strong", line.words) : h("em", "No food is named"),
      line.recipes,
      line.sole_cause,
      line.example,
      button(".small", () => open(line.recipe_id), "Review"),
    );
  const columns = table("Unknown ingredients", "Words", "Recipes", "Sole cause in", "Example", "Its dish");
  const list = await paged(
    app,
    "catalog/unknown-lines",
    {},
    { ...columns, draw, empty: () => "Every ingredient line is understood." },
  );
  return [header("Unknown ingredients", LEAD), list];
}
