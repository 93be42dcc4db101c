// Asks about diets, allergies and foods to avoid.

import { brand, chip, chips, form, h, heading, tickedIn } from "../parts/dom.js";
import { ALLERGENS, DIETS, LIMITS, limitName } from "../parts/limits.js";
import { foodField } from "./food-field.js";

const OFFERED = { diets: DIETS, allergens: ALLERGENS, avoid: [], nutrient_limits: [] };

const without = (list, others) => list.filter((value) => !others.includes(value));
const union = (...lists) => [...new Set(lists.flat())];

/** A screen reader repeats a status whenever it is written. */
function say(status, text) {
  if (status.textContent !== text) status.textContent = text;
}

/** `then(changed)` is the step that follows. */
export async function limitsScreen(app, then) {
  const { t, api, stage } = app;
  const before = await api.user();
  const box = (field, value, checked) => chip(limitName(t, field, value), { value, checked });
  const group = (field) =>
    chips(
      t(`limits.${field}`),
      union(OFFERED[field], before[field]).map((value) => box(field, value, before[field].includes(value))),
    );
  const groups = Object.fromEntries(LIMITS.map((field) => [field, group(field)]));
  const added = (field) => without(tickedIn(groups[field]), before[field]);
  const unticked = (field) =>
    [...groups[field].querySelectorAll(".chip input:not(:checked)")].map((input) => input.value);
  const removed = (field) => (field === "avoid" ? unticked(field) : without(before[field], tickedIn(groups[field])));

  // Only the API knows which foods there are, so each is saved as it is added.
  const food = foodField(app, {
    label: t("limits.food"),
    placeholder: t("limits.foodExample"),
    action: t("limits.add"),
    async save(name) {
      await api.update({ avoid: union((await api.user()).avoid, name) });
      const listed = [...groups.avoid.querySelectorAll(".chip input")].find((input) => input.value === name);
      if (listed) listed.checked = true;
      else groups.avoid.querySelector(".chips").append(box("avoid", name, true));
    },
  });
  groups.avoid.append(food.element);
  groups.nutrient_limits.hidden = !before.nutrient_limits.length;

  /** Only what the person changed is applied, and to the limits as they are now: the app may have added one meanwhile. */
  async function save() {
    if (!(await food.commit())) return;
    const changed = LIMITS.filter((field) => added(field).length || removed(field).length);
    if (changed.length) {
      const now = await api.user();
      await api.update(
        Object.fromEntries(changed.map((field) => [field, without(union(now[field], added(field)), removed(field))])),
      );
    }
    await then(changed.length > 0);
  }

  const [submit, warning] = [h("button.button.primary"), h("p.note.caution", { role: "status" })];
  const caveat = h("p.note", { role: "status" });
  function refresh() {
    const lifted = LIMITS.flatMap((field) => removed(field).map((value) => limitName(t, field, value)));
    const hasAny = food.typed().length || LIMITS.some((field) => tickedIn(groups[field]).length);
    say(caveat, hasAny ? t("limits.notCovered") : "");
    say(warning, lifted.length ? t("limits.lifting", { names: lifted.join(", ") }) : "");
    submit.textContent = t(lifted.length ? "limits.lift" : hasAny ? "limits.continue" : "limits.none", {
      count: lifted.length,
    });
  }

  const screen = form(
    ".limits",
    () => stage.attempt(save),
    brand(t("brand")),
    h("header", heading(t.stressed("limits.title")), h("p.lead", t("limits.lead"))),
    Object.values(groups),
    h("footer", caveat, warning, submit),
  );
  screen.addEventListener("input", refresh);
  refresh();
  return screen;
}
