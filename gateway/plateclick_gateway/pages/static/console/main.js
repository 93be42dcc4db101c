// The operator's console: asks for the key, and then shows the section that the address names.

import { brand, button, form, h, heading } from "../parts/dom.js";
import { request } from "../parts/http.js";
import { Stage } from "../parts/stage.js";
import { stored } from "../parts/storage.js";
import { wording } from "../parts/wording.js";
import { catalogSection } from "./catalog.js";
import { importSection } from "./import.js";
import { mapSection } from "./map.js";
import { statisticsSection } from "./statistics.js";
import { unknownSection } from "./unknown.js";
import { usersSection } from "./users.js";

const SECTIONS = new Map([
  ["catalog", ["Catalog", catalogSection]],
  ["import", ["Import", importSection]],
  ["ingredients", ["Ingredients", unknownSection]],
  ["users", ["Users", usersSection]],
  ["quizzes", ["Quizzes", statisticsSection]],
  ["map", ["Map", mapSection]],
]);

const t = wording({
  "trouble.offline": "The server cannot be reached.",
  "taste.stated": "In their own words",
  "taste.nothing": "Nothing stands out yet.",
  "obstacle.allergen": "The allergy to {name}",
  "obstacle.diet": "The {name} diet",
});
const stage = new Stage(t, { autofocus: true });
const key = stored("sessionStorage", "key");
const call = (method, route, options) => request(method, `v1/${route}`, { secret: key.read(), ...options });
const app = { t, stage, call, key };

function signIn(why) {
  key.write(null);
  // The field has no name, so no form could ever put it in an address.
  const input = h("input", { type: "password", required: true, autocomplete: "off" });
  const check = async () => {
    const secret = input.value.trim();
    await call("GET", "catalog", { secret });
    key.write(secret);
    await open();
  };
  stage.show(
    form(
      ".sign-in",
      () => stage.attempt(check),
      brand("PlateClick"),
      heading("Console"),
      h("label", "API key", input),
      why && h("p.caution", { role: "alert" }, why),
      h("button.button.primary", "Open"),
      h("p.note", "The key is kept until this tab closes. “plateclick serve” prints where yours is."),
    ),
  );
  input.focus();
}

/** The address is `#section`, or `#section?query`. */
async function open() {
  if (!key.read()) return signIn();
  const hash = location.hash;
  const [asked, query] = hash.slice(1).split("?");
  const name = SECTIONS.has(asked) ? asked : "catalog";
  const tabs = [...SECTIONS].map(([id, [label]]) =>
    h("a", { href: `#${id}`, "aria-current": id === name ? "page" : null }, label),
  );
  const content = await SECTIONS.get(name)[1](app, new URLSearchParams(query));
  if (hash !== location.hash) return open();
  const top = h(
    "div.top",
    brand("PlateClick"),
    h("nav.tabs", { "aria-label": "Sections" }, tabs),
    button(".quiet", () => signIn(), "Sign out"),
  );
  stage.show(h("div.console", top, content));
}

stage.onError = ({ status, message }) => {
  if (status !== 401 && status !== 403) return false;
  signIn(message);
  return true;
};
document.querySelector("main").replaceChildren(stage.root);
addEventListener("hashchange", () => stage.attempt(open));
stage.attempt(open);
