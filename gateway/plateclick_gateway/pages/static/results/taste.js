// The person's profile, which they can correct, and the dishes that they have ruled out.

import { button, fill, h } from "../parts/dom.js";
import { on } from "../parts/http.js";
import { profileView } from "../parts/profile.js";
import { foodField } from "../quiz/food-field.js";
import { marksOf } from "./marks.js";

const VERDICTS = ["", "like", "neutral", "dislike"];
const REFUSED_PAGE = 10;

export async function tastePanel(app) {
  const { t, api, stage, tasteChanged } = app;
  const holder = h("div");

  /** The API replaces corrections whole, so they are read again first. No verdict takes a correction back. */
  async function correct(kind, name, verdict) {
    const { corrections } = await api.user();
    const user = await api.update({
      corrections: { ...corrections, [kind]: { ...corrections[kind], [name]: verdict || undefined } },
    });
    draw(await tasteChanged(), user);
    stage.announce(t("taste.saved"));
  }

  function draw(profile, { corrections }) {
    const focused = holder.querySelector("select:focus")?.name;
    const control = (kind, name) =>
      h(
        "select",
        {
          name: `${kind} ${name}`,
          "aria-label": t("taste.correct", { name: t.named(name) }),
          onchange: ({ target: { value } }) => stage.attempt(() => correct(kind, name, value)),
        },
        VERDICTS.map((value) =>
          h("option", { value, selected: value === corrections[kind][name] }, t(`verdict.${value || "none"}`)),
        ),
      );
    fill(holder, profileView(t, profile, corrections, control));
    const controls = [...holder.querySelectorAll("select"), verdict];
    if (focused) (controls.find((select) => select.name === focused) ?? controls[0]).focus({ preventScroll: true });
  }

  const verdict = h(
    "select",
    { "aria-label": t("taste.verdict") },
    ["like", "dislike"].map((value) => h("option", { value }, t(`verdict.${value}`))),
  );
  const food = foodField(app, {
    label: t("taste.food"),
    placeholder: t("taste.foodExample"),
    action: t("taste.add"),
    save: (name) => correct("ingredients", name, verdict.value),
  });
  food.element.firstChild.prepend(verdict);

  const [profile, user, refused] = await Promise.all([api.profile(), api.user(), refusedDishes(app)]);
  draw(profile, user);
  return h(
    "div.taste",
    holder,
    h("section.panel", h("h2", t("taste.missing")), h("p.note", t("taste.missingLead")), food.element),
    refused,
  );
}

/** No list shows a disliked dish again, so this is where a dislike can be taken back later. */
async function refusedDishes({ t, api, stage, tasteChanged }) {
  const [list, listed] = [h("ul.rows"), new Set()];
  const more = button(".small", () => stage.attempt(load), t("feed.more"));
  let cursor;

  async function row(id) {
    const [recipe, marks] = await Promise.all([api.recipe(id).catch(on(404, () => null)), marksOf(api, id)]);
    const restore = button(".small", () => stage.attempt(allow), t("taste.restore"));
    async function allow() {
      await api.forgetEvents(id, "disliked");
      await tasteChanged();
      Object.assign(restore, { textContent: t("taste.restored"), ariaDisabled: true });
    }
    return recipe && marks.disliked && h("li", h("span", { dir: "auto" }, recipe.title), restore);
  }

  async function load() {
    const page = await api.events({ type: "disliked", limit: REFUSED_PAGE, cursor });
    const ids = [...new Set(page.items.map((event) => event.recipe_id))].filter((id) => !listed.has(id));
    list.append(...(await Promise.all(ids.map(row))).filter(Boolean));
    for (const id of ids) listed.add(id);
    more.hidden = !(cursor = page.next_cursor);
  }

  await load();
  return (list.firstChild || cursor) && h("section.panel", h("h2", t("taste.refused")), list, more);
}
