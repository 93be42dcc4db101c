// The quiz page and the demo: the widget, with a token from the link or for a new guest.

import { h } from "./parts/dom.js";
import { request } from "./parts/http.js";
import { stored } from "./parts/storage.js";
import "./widget.js";

const PASSED_ON = ["course", "menu", "all-courses", "skip-limits", "skip-plan", "theme"];
const isDemo = location.pathname.endsWith("/demo");
const main = document.querySelector("main");

// An app's token lasts as long as the tab. The demo's guest is kept, so that a visitor can come back.
const token = isDemo ? stored("localStorage", "guest") : stored("sessionStorage", "token");
const linked = new URLSearchParams(location.hash.slice(1)).get("token");
if (linked && token.write(linked)) history.replaceState(null, "", location.pathname + location.search);

const asked = [...new URLSearchParams(location.search)].filter(([name]) => PASSED_ON.includes(name));
const quiz = h("plateclick-quiz", { ...Object.fromEntries(asked), autofocus: true, erasable: isDemo });

async function open() {
  try {
    if (isDemo && !token.read()) token.write((await request("POST", "demo/guests")).token);
    quiz.setAttribute("token", token.read() ?? "");
    main.replaceChildren(quiz);
  } catch (error) {
    main.replaceChildren(h("p", { role: "alert" }, error.message));
  }
}

function signOut() {
  token.write(null);
  if (isDemo) open();
}

quiz.addEventListener("plateclick-erased", signOut);
quiz.addEventListener("plateclick-error", ({ detail }) => detail.status === 401 && signOut());
addEventListener("hashchange", () => location.reload()); // another person's link, opened in this tab
open();
