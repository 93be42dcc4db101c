// A person's hard limits and goals, in words.

import { h } from "./dom.js";

export const DIETS = ["vegetarian", "vegan", "pescatarian", "halal", "kosher"];
export const ALLERGENS = [
  "gluten",
  "wheat",
  "milk",
  "egg",
  "peanut",
  "tree_nut",
  "soy",
  "sesame",
  "fish",
  "crustacean",
  "mollusc",
  "celery",
  "mustard",
  "lupin",
  "sulphite",
];
export const LIMITS = ["diets", "allergens", "avoid", "nutrient_limits"];
const OBSTACLES = [
  "allergen",
  "diet",
  "avoided",
  "nutrient",
  "unknown_allergens",
  "unknown_diets",
  "unknown_ingredients",
  "unknown_nutrient",
  "menu",
  "course",
  "disliked",
  "unknown_recipe",
];

/** One entry of one of the `LIMITS`, such as "peanut" or "sodium_mg<=600". */
export function limitName(t, field, value) {
  if (field !== "nutrient_limits") return t.named(value);
  const [nutrient, amount] = value.split(/[<>]=/);
  return t(value.includes("<") ? "limit.most" : "limit.least", { name: t.named(nutrient), amount });
}

export function limitTags(t, user) {
  const limits = LIMITS.flatMap((field) =>
    user[field].map((value) => t(`limit.${field}`, { name: limitName(t, field, value) })),
  );
  const goals = Object.entries(user.goals).filter(([, direction]) => direction && user.goal_weight);
  return [
    ...limits.map((text) => h("li.tag.warning", text)),
    ...goals.map(([name, direction]) => h("li.tag.good", t(`goal.${direction}`, { name: t.named(name) }))),
  ];
}

/** An obstacle is the API's account of what keeps dishes from being shown. */
export function obstacleList(t, obstacles) {
  const words = (obstacle) => {
    const name = limitName(t, obstacle.code === "nutrient" ? "nutrient_limits" : "", obstacle.name);
    return t(`obstacle.${OBSTACLES.includes(obstacle.code) ? obstacle.code : "other"}`, { ...obstacle, name });
  };
  return h(
    "ul.obstacles",
    [...new Set(obstacles.map(words))].map((text) => h("li", text)),
  );
}
