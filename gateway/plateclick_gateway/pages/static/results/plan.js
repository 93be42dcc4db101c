// A week's plan, with a meal a day. The API stores no plans, so the browser keeps this one's recipe ids.

import { reasonNotes, recipeButton } from "../parts/dish.js";
import { button, fill, h, icon } from "../parts/dom.js";
import { on } from "../parts/http.js";

const [DAYS, DAY_MS] = [7, 86_400_000];
const MOST_DECLINED = 200;

export async function planPanel({ t, api, stage, filters, place, openRecipe }) {
  const mains = filters.course ? null : await api.dishes({ ...filters, course: "main", limit: DAYS });
  const course = filters.course ?? (mains.items.length === DAYS ? "main" : null);
  const [week, status] = [h("ol.cards.week", { "aria-label": t("plan.tab") }), h("p.note", { role: "status" })];
  let { began, ids, declined } =
    Date.now() - place.plan?.began < DAYS * DAY_MS ? place.plan : { began: Date.now(), ids: [], declined: [] };

  /** Null if nothing fits. The API chooses again for a kept meal that the person may no longer have. */
  function ask(kept, exclude_ids) {
    const keep = kept.flatMap((recipe_id, index) => (recipe_id ? [{ day: index + 1, meal: 1, recipe_id }] : []));
    return api
      .plan({ menu: filters.menu, days: DAYS, courses: [course], keep, exclude_ids })
      .catch(on(409, () => null));
  }

  /** Dishes that were swapped out stay out, until there is nothing else. */
  async function replace(days) {
    const leaving = days.map((index) => ids[index]);
    const kept = ids.map((id, index) => (days.includes(index) ? null : id));
    const unwanted = [...declined, ...leaving].slice(-MOST_DECLINED);
    for (const exclude_ids of [unwanted, leaving]) {
      const plan = await ask(kept, exclude_ids);
      const repeats = plan && new Set(mealsOf(plan)).size < new Set(ids).size;
      if (!plan || (repeats && exclude_ids === unwanted && declined.length)) continue;
      declined = exclude_ids;
      if (days.length === DAYS) began = Date.now();
      draw(plan);
      return plan;
    }
    status.textContent = t("plan.noOther");
  }

  async function swap(index) {
    const plan = await replace([index]);
    if (!plan) return;
    week.children[index].querySelector(".button").focus();
    stage.announce(t("plan.swapped", { day: dayName(index), title: plan.days[index].meals[0].recipe.title }));
  }

  function dayName(index) {
    const date = new Date(began);
    date.setDate(date.getDate() + index);
    return date.toLocaleDateString(t("locale"), { weekday: "long" });
  }

  function dayCard({ meals: [{ recipe, reasons }], nutrition }, index) {
    const calories =
      nutrition.calories_kcal != null &&
      h("span.facts", t("plan.calories", { count: Math.round(nutrition.calories_kcal) }));
    const swapper = button(".quiet", () => stage.attempt(() => swap(index)), icon("swap"), t("plan.swap"));
    swapper.ariaLabel = t("plan.swapDay", { day: dayName(index) });
    return h(
      "li",
      h("div.day", h("h2", dayName(index)), swapper),
      recipeButton(t, recipe, openRecipe, {}, calories, reasonNotes(t, reasons)),
    );
  }

  function draw(plan) {
    ids = mealsOf(plan);
    place.save({ plan: { began, ids, declined } });
    fill(week, plan.days.map(dayCard));
    status.textContent = new Set(ids).size < DAYS ? t("plan.repeats") : "";
  }

  const plan = await ask(ids, []);
  if (!plan) return h("p.empty", t("plan.nothing"));
  draw(plan);
  const renew = button("", () => stage.attempt(() => replace([...ids.keys()])), t("plan.renew"));
  return h("div.listing", h("p.lead", t("plan.lead")), status, week, renew);
}

const mealsOf = (plan) => plan.days.map((day) => day.meals[0].recipe.id);
