// The users, and one user's profile and recommendations. Looking at them records no events.

import { reasonNotes, recipeButton } from "../parts/dish.js";
import { h, searchForm } from "../parts/dom.js";
import { on, path } from "../parts/http.js";
import { limitTags, obstacleList } from "../parts/limits.js";
import { profileView } from "../parts/profile.js";
import { header, paged, row, table } from "./layout.js";
import { reviewOpener } from "./review.js";

const RECOMMENDED = 12;

const addressOf = (id) => `#users?${new URLSearchParams({ id })}`;

export async function usersSection(app, query) {
  const id = query.get("id");
  if (!id) return everyone(app);
  const user = /^\.\.?$|\//.test(id) ? null : await app.call("GET", path`users/${id}`).catch(on(404, () => null));
  return user ? oneUser(app, user) : everyone(app, `There is no user “${id}”.`);
}

async function everyone(app, complaint) {
  const draw = (user) =>
    row(
      h("a", { href: addressOf(user.id) }, user.id),
      h("ul.tags", limitTags(app.t, user)),
      new Date(user.created_at).toLocaleDateString(),
    );
  const list = await paged(
    app,
    "users",
    {},
    { ...table("Users", "Id", "Limits and goals", "Created"), draw, empty: () => "There are no users yet." },
  );
  const finder = searchForm("Open a user by id", (id) => id && location.assign(addressOf(id)));
  return [header("Users"), finder, complaint && h("p.caution", { role: "alert" }, complaint), list];
}

async function oneUser(app, user) {
  const { t, call } = app;
  const [route, open] = [path`users/${user.id}`, reviewOpener(app)];
  const draw = ({ recipe, reasons }) => h("li", recipeButton(t, recipe, open, {}, reasonNotes(t, reasons)));
  const empty = (feed) => ["No dish can be shown to this user:", obstacleList(t, feed.empty_because)];
  const [profile, dishes] = await Promise.all([
    call("GET", `${route}/profile`),
    paged(app, `${route}/recommendations`, { limit: RECOMMENDED }, { body: h("ol.cards.small"), draw, empty }),
  ]);
  return [
    header(user.id),
    h("ul.tags", limitTags(t, user)),
    profileView(t, profile, user.corrections),
    h("h2", "Recommendations"),
    dishes,
  ];
}
