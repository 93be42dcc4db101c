// The dishes chosen for the person, by course or by search.

import { reasonNotes, recipeButton } from "../parts/dish.js";
import { button, chip, chips, fill, h, searchForm } from "../parts/dom.js";
import { obstacleList } from "../parts/limits.js";
import { sightings } from "./sightings.js";

const COURSES = ["main", "starter", "soup", "salad", "side", "breakfast", "dessert", "drink"];
const [FIRST_SHOWN, MORE_SHOWN, NEAR_THE_TOP, PAGE] = [13, 12, 36, 60];

const has = (item, code) => item.reasons.some((reason) => reason.code === code);
const isDiscovery = (item) => !["picked", "passed", "something_else"].some((code) => has(item, code));

export async function feedPanel(app) {
  const { t, stage, filters, place } = app;
  const [holder, watch] = [h("div.listing"), sightings(app.api)];
  const courses = await coursesOnOffer(app);
  // The quiz says most about the course that it asked about. A menu is shown whole.
  const wanted = {
    q: "",
    course: !filters.menu && courses.length > 1 && courses.includes(place.course) ? place.course : filters.course,
  };

  async function load() {
    fill(holder, await listing(app, watch, wanted.q ? { ...filters, q: wanted.q } : { ...filters, ...wanted }));
  }

  function narrow(changes) {
    Object.assign(wanted, changes);
    choices.hidden = Boolean(wanted.q) || courses.length < 2;
    stage.attempt(async () => {
      await load();
      stage.announce(holder.querySelector(".lead, .empty").textContent);
    });
  }

  await load();
  const choice = (label, course) =>
    chip(label, {
      type: "radio",
      name: "course",
      checked: course === wanted.course,
      onchange: () => narrow({ course }),
    });
  const choices = chips(
    t("feed.courses"),
    choice(t("feed.all")),
    courses.map((name) => choice(t(`course.${name}`), name)),
  );
  choices.hidden = courses.length < 2;
  return h(
    "div.feed",
    h(
      "div.narrowing",
      searchForm(t("feed.search"), (q) => narrow({ q })),
      choices,
    ),
    holder,
  );
}

async function coursesOnOffer({ api, filters }) {
  const feeds = await Promise.all(
    filters.course ? [] : COURSES.map((course) => api.dishes({ ...filters, course, limit: 1 })),
  );
  return COURSES.filter((_, index) => feeds[index]?.items.length);
}

async function listing({ t, api, stage, openRecipe, ranOut }, watch, query) {
  const nextPage = (cursor) => api.dishes({ ...query, limit: PAGE, cursor });
  const first = await nextPage();
  if (!first.items.length) {
    return query.q
      ? h("p.empty", t("feed.noMatch", query))
      : h("div.empty", h("p", t("feed.nothing")), obstacleList(t, first.empty_because));
  }

  // A person's own picks are no news to them and get a row of their own, unless there is little else that suits them.
  const picksApart =
    !query.q && !query.menu && first.items.slice(0, NEAR_THE_TOP).filter(isDiscovery).length >= FIRST_SHOWN;
  const suggestions = h(query.q ? "ol.cards.suggestions" : "ol.cards.suggestions.featured", {
    "aria-label": t("feed.list"),
  });
  const picked = h("section.picked", h("h2", t("feed.picked")), h("ul"));
  const more = button("", () => stage.attempt(async () => (await suggest(MORE_SHOWN))[0]?.focus()), t("feed.more"));
  const waiting = [];
  let cursor;

  function take(page) {
    cursor = page.next_cursor;
    for (const item of page.items) {
      if (picksApart && has(item, "picked")) picked.lastChild.append(h("li", recipeButton(t, item.recipe, openRecipe)));
      else waiting.push(item);
    }
    picked.hidden = !picked.querySelector("li");
  }

  async function suggest(count) {
    while (waiting.length <= count && cursor) take(await nextPage(cursor));
    const added = waiting.splice(0, count).map(({ recipe, reasons }) => {
      const dish = recipeButton(t, recipe, openRecipe, { large: !suggestions.firstChild }, reasonNotes(t, reasons));
      suggestions.append(h("li", dish));
      if (!query.q) watch(dish); // a search's other results were not offered and ignored
      return dish;
    });
    more.hidden = waiting.length === 0;
    return added;
  }

  take(first);
  await suggest(query.q ? MORE_SHOWN : FIRST_SHOWN);
  const lead = query.q
    ? t("feed.matches", query)
    : [ranOut && t("feed.ranOut"), t("feed.lead")].filter(Boolean).join(" ");
  return [h("p.lead", lead), suggestions, more, picked];
}
