// What follows the quiz: the person's dishes, their taste, and a week's plan.

import { brand, button, fill, h, heading } from "../parts/dom.js";
import { limitTags } from "../parts/limits.js";
import { feedPanel } from "./feed.js";
import { recipeOpener } from "./marks.js";
import { planPanel } from "./plan.js";
import { tastePanel } from "./taste.js";

const PANELS = { feed: feedPanel, taste: tastePanel, plan: planPanel };

export async function resultsScreen(outer, { ranOut, onLimits, onAgain, onUndo, onErase }) {
  const { t, api, stage, emit } = outer;
  const [title, holder, built] = [heading(), h("div"), new Map()];
  let current;

  /** The panel in view stays as it is, so that nothing jumps. It and the others are made anew when next opened. */
  async function tasteChanged() {
    built.clear();
    const profile = await api.profile();
    emit("profile", profile);
    return profile;
  }

  const app = { ...outer, ranOut, tasteChanged };
  app.openRecipe = recipeOpener(app);

  async function turnTo(name) {
    if (!built.has(name)) built.set(name, await PANELS[name](app));
    if (current) stage.announce(t(`${name}.tab`));
    current = name;
    fill(title, t.stressed(`${name}.title`));
    fill(holder, built.get(name));
    for (const [other, tab] of tabs) tab.ariaCurrent = other === name ? "page" : null;
  }

  const offered = Object.keys(PANELS).filter((name) => name !== "plan" || !app.skipPlan);
  const tabs = offered.map((name) => [
    name,
    h("button", { type: "button", onclick: () => stage.attempt(() => turnTo(name)) }, t(`${name}.tab`)),
  ]);
  const [user] = await Promise.all([api.user(), tasteChanged(), turnTo("feed")]);
  return h(
    "section.results",
    h(
      "div.top",
      brand(t("brand")),
      h(
        "nav.tabs",
        { "aria-label": t("results.tabs") },
        tabs.map(([, tab]) => tab),
      ),
    ),
    h("header", title, h("ul.tags", limitTags(t, user), h("li", button(".quiet.link", onLimits, t("results.limits"))))),
    holder,
    h(
      "footer.panel",
      h("h2", t("results.again")),
      h("p.note", t("results.againLead")),
      h(
        "div.actions",
        button(".primary", onAgain, t("results.refine")),
        onUndo && button("", onUndo, t("results.undo")),
        onErase && button("", onErase, t("results.erase")),
      ),
    ),
  );
}
