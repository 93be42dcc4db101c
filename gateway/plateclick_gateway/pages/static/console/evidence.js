// The evidence for a recipe's analysis: its findings, its dismissed mentions, its sub-recipes and its notes.

import { facts } from "../parts/dish.js";
import { h } from "../parts/dom.js";
import { DIETS } from "../parts/limits.js";

const FIELD_LABELS = {
  instructions: "Method",
  sub_recipes: "Sub-recipes",
  source_url: "Source URL",
};
const FINDING_KIND_LABELS = {
  warning: "a warning",
  denial: "a denial",
  label: "an allergen label",
  code: "allergen codes",
};
const DISMISSAL_REASON_LABELS = {
  serving_suggestion: "a serving suggestion",
  tool: "part of a tool’s name",
  comparison: "a comparison",
  verb: "used as a verb",
  result: "made by the recipe itself",
  reference: "refers to a listed ingredient",
  negation: "said to be absent",
  claim: "an unverified claim",
  legend: "part of a legend",
  url: "part of a URL",
  attribution: "part of an author’s or a source’s name",
  comment: "a reader’s comment",
  category: "the name of a category",
  other_meaning: "has another meaning here",
  review: "overridden by the review",
};

export function getFieldLabel(field) {
  return FIELD_LABELS[field] ?? field.replaceAll("_", " ").replace(/^./, (letter) => letter.toUpperCase());
}

/** Returns a paragraph with `label` and the quoted `words`, which may be null. */
export function createQuotation(label, words) {
  return h("p", h("span.note", label, words && ": "), words && h("q", { dir: "auto" }, words));
}

function createFindingItem(t, finding) {
  return h(
    "li",
    createQuotation(facts(getFieldLabel(finding.field), FINDING_KIND_LABELS[finding.kind]), finding.words),
    h(
      "p.tags",
      finding.allergens.map((allergen) => h("span.tag.warning", t.named(allergen))),
      finding.ruled_out.map((diet) => h("span.tag", `Not ${t.named(diet)}`)),
    ),
  );
}

function createDismissalItem(t, dismissal) {
  const isOverriddenDiet = dismissal.reason === "review" && DIETS.includes(dismissal.food);
  return h(
    "li",
    createQuotation(getFieldLabel(dismissal.field), dismissal.words),
    h(
      "p.tags",
      h("span.tag", isOverriddenDiet && "Not ", t.named(dismissal.food)),
      h("span.note", DISMISSAL_REASON_LABELS[dismissal.reason] ?? dismissal.reason),
    ),
  );
}

function createTextItem(text) {
  return h("li", { dir: "auto" }, text);
}

/** Returns a collapsible list, or null if `items` is empty. */
function createDisclosure(label, items, { open = false } = {}) {
  if (!items.length) return null;
  const list = h("ul.evidence", { "aria-label": label }, items);
  return h("details", { open }, h("summary", `${label} (${items.length})`), list);
}

export function createEvidenceLists(t, recipe) {
  const findingItems = recipe.findings.map((finding) => createFindingItem(t, finding));
  const dismissalItems = recipe.dismissed_mentions.map((dismissal) => createDismissalItem(t, dismissal));
  return [
    createDisclosure("Findings", findingItems, { open: true }),
    createDisclosure("Mentioned but not counted", dismissalItems, { open: true }),
    createDisclosure("Sub-recipes", recipe.sub_recipes.map(createTextItem), { open: true }),
    createDisclosure("Notes", recipe.notes.map(createTextItem)),
  ];
}
