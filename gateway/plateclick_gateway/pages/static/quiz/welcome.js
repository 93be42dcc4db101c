import { picture } from "../parts/dish.js";
import { brand, button, h, heading } from "../parts/dom.js";

const [COLLAGE, SAMPLE] = [6, 60];

/** Someone who has answered before, perhaps on another device, can go straight to their results. */
export async function welcomeScreen({ t, api, filters }, { onStart, onResults }) {
  const [{ items }, { evidence }] = await Promise.all([api.dishes({ ...filters, limit: SAMPLE }), api.profile()]);
  const cards = items.map((item) => item.recipe).sort((a, b) => b.has_photo - a.has_photo);
  const pool = cards[COLLAGE]?.has_photo ? cards.filter((card) => card.has_photo) : cards;
  const spread = pool.filter((_, index) => index % Math.max(1, Math.floor(pool.length / COLLAGE)) === 0);
  return h(
    "section.welcome",
    brand(t("brand")),
    h(
      "div.collage",
      { "aria-hidden": true },
      spread.slice(0, COLLAGE).map((card) => picture(card)),
    ),
    h(
      "div.pitch",
      heading(t.stressed("welcome.title")),
      h("p.lead", t("welcome.lead")),
      h(
        "div.actions",
        button(".primary", onStart, t("welcome.start")),
        evidence.answers && button("", onResults, t("welcome.results")),
      ),
    ),
  );
}
