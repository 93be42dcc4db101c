// <plateclick-quiz>: the whole quiz, for any site. docs/web-ui.md lists its attributes and events.

import { h } from "./parts/dom.js";
import { Stage } from "./parts/stage.js";
import { wording } from "./parts/wording.js";
import { visit } from "./quiz/visit.js";

class PlateClickQuiz extends HTMLElement {
  static observedAttributes = ["token", "course", "menu", "all-courses", "skip-limits", "skip-plan", "erasable"];

  #styles = h("link", { rel: "stylesheet", href: new URL("widget.css", import.meta.url) });
  #styled = new Promise((resolve) => (this.#styles.onload = this.#styles.onerror = resolve));
  #strings = {};
  #stage;
  #restarts = 0;

  constructor() {
    super();
    this.attachShadow({ mode: "open" }).append(this.#styles);
    if (Object.hasOwn(this, "strings")) {
      this.#strings = this.strings; // set by the host before this script had loaded
      delete this.strings;
    }
  }

  get strings() {
    return this.#strings;
  }

  set strings(replacements) {
    this.#strings = replacements;
    this.#restart();
  }

  connectedCallback() {
    this.#restart();
  }

  disconnectedCallback() {
    this.#restart();
  }

  attributeChangedCallback() {
    this.#restart();
  }

  /** Changes that are made together cause one restart. The person's place is kept. */
  async #restart() {
    const mine = ++this.#restarts;
    await this.#styled;
    if (mine !== this.#restarts) return;
    this.#stage?.root.remove();
    if (!this.isConnected || !this.hasAttribute("token")) return;

    const t = wording(this.#strings);
    const stage = (this.#stage = new Stage(t, { autofocus: this.autofocus }));
    const emit = (name, detail) =>
      stage.root.isConnected &&
      this.dispatchEvent(new CustomEvent(`plateclick-${name}`, { detail, bubbles: true, composed: true }));
    this.shadowRoot.append(stage.root);
    visit({
      t,
      stage,
      emit,
      token: this.getAttribute("token").trim(),
      filters: { course: this.getAttribute("course") || undefined, menu: this.getAttribute("menu") || undefined },
      allCourses: this.hasAttribute("all-courses"),
      skipLimits: this.hasAttribute("skip-limits"),
      skipPlan: this.hasAttribute("skip-plan"),
      erasable: this.hasAttribute("erasable"),
    });
  }
}

customElements.define("plateclick-quiz", PlateClickQuiz);
