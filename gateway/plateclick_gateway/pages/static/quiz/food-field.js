// A text field for foods, which offers the API's suggestions for one that it does not know.

import { button, fill, h } from "../parts/dom.js";
import { on } from "../parts/http.js";

const suggestionsIn = (message) =>
  message
    .match(/Did you mean (.+)\?$/)?.[1]
    .split(" or ")
    .map((quoted) => quoted.slice(1, -1)) ?? [];

/** `save(food)` sends one food to the API. Several may be typed, with commas between. */
export function foodField({ t, stage }, { label, placeholder, action, save }) {
  const input = h("input", {
    type: "text",
    maxlength: 200,
    autocomplete: "off",
    placeholder,
    "aria-label": label,
    "aria-describedby": "food-help",
  });
  const help = h("div.help", { id: "food-help", role: "status" });
  const typed = () =>
    input.value
      .split(",")
      .map((food) => food.trim())
      .filter(Boolean);

  /** Saves what is typed, and returns whether all of it was accepted. */
  async function commit() {
    fill(help);
    input.ariaInvalid = false;
    for (const food of typed()) {
      const refusal = await save(food).then(
        () => null,
        on(422, (error) => error),
      );
      if (refusal) {
        explain(food, refusal.errors[0].message);
        return false;
      }
      input.value = typed()
        .filter((other) => other !== food)
        .join(", ");
      input.dispatchEvent(new Event("input", { bubbles: true }));
    }
    return true;
  }

  function explain(food, message) {
    const take = (name) => () => {
      input.value = typed()
        .map((other) => (other === food ? name : other))
        .join(", ");
      input.focus();
      stage.attempt(commit);
    };
    const offers = suggestionsIn(message).map((name) => button(".small", take(name), name));
    const isUnknown = message.includes("not a known food");
    fill(
      help,
      h(
        "p",
        t(offers.length ? "food.perhaps" : isUnknown ? "food.unknown" : "trouble.refused", { food, text: message }),
      ),
      offers,
    );
    input.ariaInvalid = true;
    input.focus();
    help.scrollIntoView({ block: "center" });
  }

  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    stage.attempt(commit);
  });
  const element = h(
    "div.food",
    h(
      "div.field",
      input,
      button(".small", () => stage.attempt(commit), action),
    ),
    help,
  );
  return { element, commit, typed };
}
