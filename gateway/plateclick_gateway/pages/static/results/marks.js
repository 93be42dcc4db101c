// Opens a recipe, in which the person can mark it cooked, liked or disliked, and take that back.

import { button, fill, h, icon } from "../parts/dom.js";
import { ApiError, newId } from "../parts/http.js";
import { recipeView } from "../parts/recipe.js";
import { createConflictWarning } from "../parts/serving-suggestions.js";

const MARKS = ["cooked", "liked", "disliked"];

const timeOf = (event) => (event ? new Date(event.at) : 0);

/** The event behind each mark that stands: a dish is cooked for the day, and the later of a like and a dislike holds. */
export async function marksOf(api, recipe_id) {
  const latest = await Promise.all(MARKS.map((type) => api.events({ recipe_id, type, limit: 1 })));
  const [cooked, liked, disliked] = latest.map((page) => page.items[0]);
  return {
    cooked: cooked && timeOf(cooked).toDateString() === new Date().toDateString() && cooked,
    liked: timeOf(liked) > timeOf(disliked) && liked,
    disliked: timeOf(disliked) > timeOf(liked) && disliked,
  };
}

export function recipeOpener(app) {
  const { t, api, stage } = app;
  return (recipe_id) => {
    const viewed = { id: newId(), recipe_id, type: "viewed" };
    stage.attempt(async () => {
      const [recipe, user, marks] = await Promise.all([
        api.recipe(recipe_id),
        api.user(),
        marksOf(api, recipe_id),
        api.record(viewed),
      ]);
      const warning = createConflictWarning(t, recipe, user);
      stage.openDialog(recipeView(t, recipe, warning, markButtons(app, recipe_id, marks)));
    });
  };
}

function markButtons({ t, api, stage, tasteChanged }, recipe_id, marks) {
  const status = h("p.note.marked", { role: "status" });
  const buttons = Object.fromEntries(
    MARKS.map((type) => [type, button(".small", () => toggle(type), icon(type), t(`mark.${type}`))]),
  );

  function draw() {
    const standing = MARKS.findLast((type) => marks[type]);
    for (const type of MARKS) buttons[type].ariaPressed = Boolean(marks[type]);
    for (const card of stage.root.querySelectorAll(`.dish[data-id="${CSS.escape(recipe_id)}"]`)) {
      card.querySelector(".badge")?.remove();
      card.classList.toggle("refused", standing === "disliked");
      if (standing) card.append(h("span.badge", icon(standing), t(`mark.${standing}`)));
    }
  }

  function change(request, ...said) {
    stage.attempt(async () => {
      await request();
      [marks] = await Promise.all([marksOf(api, recipe_id), tasteChanged()]);
      draw();
      fill(status, said);
    });
  }

  function toggle(type) {
    const standing = marks[type];
    if (standing)
      return change(
        () => (type === "cooked" ? api.forgetEvent(standing.id) : api.forgetEvents(recipe_id, type)),
        t("mark.undone"),
      );
    const id = newId();
    const undo = () => {
      buttons[type].focus();
      change(() => api.forgetEvent(id), t("mark.undone"));
    };
    const record = async () => {
      const { rejected } = await api.record({ id, recipe_id, type });
      if (rejected.length) throw new ApiError(409, { detail: rejected[0].reason });
    };
    change(record, t(`marked.${type}`), " ", button(".quiet.link", undo, t("mark.undo")));
  }

  draw();
  return h("div.marks", h("div.actions", Object.values(buttons)), status);
}
