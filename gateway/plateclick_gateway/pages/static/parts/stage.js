// Holds one screen at a time, runs the steps between screens, and offers a failed step again.

import { button, fill, h, icon } from "./dom.js";
import { ApiError } from "./http.js";

const DOUBLE_CLICK_MS = 400;

export class Stage {
  /** Is told of each failed request, and returns true if it has dealt with it. */
  onError = () => false;

  #t;
  #mayFocus;
  #shownAt = 0;
  #screen = h("div.screen", { tabindex: -1 });
  #trouble = h("div.trouble", { role: "alert", hidden: true });
  #status = h("p.unseen", { role: "status" });
  #steps = Promise.resolve();
  root = h("div.root", this.#screen, this.#status, this.#trouble);

  /** Without `autofocus`, the first screen leaves the focus and the scrolling of the page around it alone. */
  constructor(t, { autofocus }) {
    [this.#t, this.#mayFocus] = [t, autofocus];
    for (const type of ["pointerdown", "keydown", "click"])
      this.root.addEventListener(type, () => (this.#mayFocus = true));
    this.#screen.addEventListener("keydown", (event) => this.#screen.firstChild?.shortcut?.(event));
    this.#screen.addEventListener("click", (event) => this.#ignoreSecondClick(event), { capture: true });
  }

  /** The second half of a double click would answer a screen that has only just appeared. */
  #ignoreSecondClick(event) {
    if (event.detail < 2 || performance.now() - this.#shownAt > DOUBLE_CLICK_MS) return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** Focus moves to the heading, so that a screen reader announces it. A screen may have a `shortcut(event)`. */
  show(screen) {
    this.root.querySelector("dialog")?.close();
    this.#screen.replaceChildren(screen);
    this.#shownAt = performance.now();
    if (!this.#mayFocus) return;
    screen.querySelector("h1").focus({ preventScroll: true });
    if (this.root.getBoundingClientRect().top < 0) this.root.scrollIntoView({ behavior: "instant" });
  }

  /** `content` has an h2, which names the dialog. */
  openDialog(content) {
    if (this.root.querySelector("dialog[open]")) return;
    const close = h(
      "button.button.round",
      { type: "button", "aria-label": this.#t("close"), onclick: () => dialog.close() },
      icon("close"),
    );
    const label = content.querySelector("h2").textContent;
    const dialog = h(
      "dialog",
      { closedby: "any", "aria-label": label, onclose: () => dialog.remove() },
      h("div.closer", close),
      content,
    );
    this.root.append(dialog);
    dialog.showModal();
  }

  announce(text) {
    this.#status.textContent = text;
  }

  dismissTrouble() {
    this.#trouble.hidden = true;
  }

  /** Steps run in turn, and one whose screen has gone by then is dropped. Each must be safe to repeat. */
  attempt(step) {
    const screen = this.#screen.firstChild;
    return (this.#steps = this.#steps.then(() => screen === this.#screen.firstChild && this.#run(step)));
  }

  async #run(step) {
    this.dismissTrouble();
    this.#screen.ariaBusy = true;
    try {
      await step();
    } catch (error) {
      if (!(error instanceof ApiError)) reportError(error);
      else if (this.onError(error)) return;
      this.#report(error, step);
    } finally {
      this.#screen.ariaBusy = false;
    }
  }

  #report(error, step) {
    const text = error.status === 0 ? this.#t("trouble.offline") : this.#t("trouble.refused", { text: error.message });
    (this.root.querySelector("dialog[open]") ?? this.root).append(this.#trouble); // all else is inert behind a dialog
    fill(
      this.#trouble,
      h("p", text),
      button(".small", () => this.attempt(step), this.#t("trouble.retry")),
    );
    this.#trouble.hidden = false;
  }
}
