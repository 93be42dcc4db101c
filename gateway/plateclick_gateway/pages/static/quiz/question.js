// One round: a grid to tick, or a pair to choose from.

import { dishButton } from "../parts/dish.js";
import { h, heading, icon } from "../parts/dom.js";

const DIGITS = "1234567890";

export function questionScreen(t, quiz, { picks, onPick, onAnswer, onUndo, onBack }) {
  const { kind, dishes } = quiz.question;
  const position = { round: quiz.round, total: quiz.total_rounds };
  const buttons = dishes.map((card) => dishButton(t, card, { large: kind === "pair" }));
  const submit = h("button.button", { type: "button" });
  const undo = h(
    "button.button.quiet",
    { type: "button", onclick: onUndo ?? onBack, disabled: !(onUndo ?? onBack), "aria-keyshortcuts": "U" },
    icon("undo"),
    t(!onUndo && onBack ? "question.back" : "question.undo"),
  );

  const screen = h(
    `section.question.${kind}`,
    h(
      "header",
      h(
        "div.bar",
        undo,
        h("progress", { max: quiz.total_rounds, value: quiz.answered, "aria-label": t("question.progress") }),
        h("span.count", { "aria-hidden": true }, t("question.count", position)),
      ),
      heading(h("span.unseen", t("question.position", position)), " ", t(`${kind}.prompt`)),
    ),
    h("div.dishes", { role: "group", "aria-label": t("question.dishes") }, buttons),
    h("footer", submit, h("p.keys", { "aria-hidden": true }, t(`${kind}.keys`))),
  );

  const keys = (kind === "grid" ? wireGrid : wirePair)(t, { buttons, submit }, { picks, onPick, onAnswer });
  const shortcuts = new Map([["u", undo], ...buttons.map((button, index) => [DIGITS[index], button]), ...keys]);
  screen.shortcut = (event) => {
    const activatesButton = event.key === "Enter" && event.target.closest("button");
    const target = shortcuts.get(event.key.toLowerCase());
    if (!target || activatesButton || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!event.repeat) target.click();
  };
  return screen;
}

function wireGrid(t, { buttons, submit }, { picks, onPick, onAnswer }) {
  const ticked = new Set(picks.filter((id) => buttons.some((button) => button.dataset.id === id)));

  function refresh() {
    for (const button of buttons) button.ariaPressed = ticked.has(button.dataset.id);
    submit.textContent = ticked.size ? t("grid.continue", { count: ticked.size }) : t("grid.none");
    submit.classList.toggle("primary", ticked.size > 0);
  }

  for (const button of buttons) {
    button.addEventListener("click", (event) => {
      // After a mouse's click, Enter continues instead of unticking. A screen reader's focus is left where it is.
      if (event.detail && event.pointerType === "mouse") button.closest(".screen").focus({ preventScroll: true });
      if (!ticked.delete(button.dataset.id)) ticked.add(button.dataset.id);
      onPick([...ticked]);
      refresh();
    });
  }
  submit.addEventListener("click", () => onAnswer([...ticked]));
  refresh();
  return [["enter", submit]];
}

function wirePair(t, { buttons, submit }, { onAnswer }) {
  for (const button of buttons) button.addEventListener("click", () => onAnswer([button.dataset.id]));
  submit.textContent = t("pair.neither");
  submit.addEventListener("click", () => onAnswer([]));
  return [
    ["arrowleft", buttons[0]],
    ["arrowright", buttons[1]],
    ["n", submit],
  ];
}
