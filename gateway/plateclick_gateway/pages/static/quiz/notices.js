// Screens that say why the quiz cannot go on as usual.

import { brand, button, h, heading } from "../parts/dom.js";
import { obstacleList } from "../parts/limits.js";

const notice = (t, title, ...content) => h("section.notice", brand(t("brand")), heading(title), content);

export const expiredScreen = (t, why = "expired") => notice(t, t(`${why}.title`), h("p.lead", t(`${why}.lead`)));

export function scarceScreen(t, { count, obstacles }, { onChange, onBegin, onResults }) {
  return notice(
    t,
    t("scarce.title", { count }),
    obstacles.length && [h("p.lead", t("scarce.lead")), obstacleList(t, obstacles)],
    h(
      "div.actions",
      obstacles.some((obstacle) => obstacle.user_id) && button(".primary", onChange, t("scarce.change")),
      count > 1 && button("", onBegin, t("scarce.begin")),
      count === 1 && button("", onResults, t("scarce.results")),
    ),
  );
}
