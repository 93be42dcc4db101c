// A dish's card.

import { h } from "./dom.js";
import { urlOf } from "./http.js";

const SIZES = [320, 640, 1280];

export const facts = (...parts) => parts.filter(Boolean).join(" · ");

export function duration(t, totalMinutes) {
  const [hours, minutes] = [Math.floor(Math.round(totalMinutes) / 60), Math.round(totalMinutes) % 60];
  return [hours && t("hours", { hours }), minutes && t("minutes", { minutes })].filter(Boolean).join(" ");
}

/** It is loaded from where this file came from, so that a page's security policy needs to allow only that one origin. */
export function picture(card, { large = false, lazy = false } = {}) {
  const src = urlOf(card.image_url.split("/").slice(-2).join("/"));
  return h("img", {
    alt: "",
    draggable: "false",
    loading: lazy && "lazy",
    sizes: card.has_photo && (large ? "(min-width: 704px) 640px, 100vw" : "288px"),
    srcset: card.has_photo && SIZES.map((size) => `${src}?size=${size} ${size}w`).join(", "),
    src,
  });
}

export function dishButton(t, card, options, ...notes) {
  return h(
    "button.dish",
    { type: "button", "data-id": card.id },
    h("span.picture", picture(card, options)),
    h(
      "span.caption",
      h("span.title", { dir: "auto" }, card.title),
      h("span.facts", facts(card.cuisine && t.named(card.cuisine), duration(t, card.total_minutes))),
      notes,
    ),
  );
}

/** A card that opens its recipe. */
export function recipeButton(t, card, open, options, ...notes) {
  const element = dishButton(t, card, { lazy: true, ...options }, notes);
  element.ariaHasPopup = "dialog";
  element.addEventListener("click", () => open(card.id));
  return element;
}

const CAVEATS = ["passed", "had_recently", "something_else"];

export const reasonNotes = (t, reasons) =>
  reasons
    .slice(0, 2)
    .map((reason) => h(CAVEATS.includes(reason.code) ? "span.reason.caveat" : "span.reason", t.reason(reason)));
