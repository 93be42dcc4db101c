// The REST API, as far as a user token opens it.

import { path, request } from "../parts/http.js";

export async function connect(token) {
  const { user_id } = await request("GET", "quiz/user", { secret: token });
  const me = path`users/${user_id}`;
  const call = (method, route, options) => request(method, `v1/${route}`, { secret: token, ...options });

  return {
    user: () => call("GET", me),
    update: (body) => call("PUT", me, { body }),
    erase: () => call("DELETE", me),
    profile: () => call("GET", `${me}/profile`),

    startQuiz: (body, key) => call("POST", `${me}/quizzes`, { body, key }),
    quiz: (id) => call("GET", path`quizzes/${id}`),
    answer: (quiz, liked, seconds) =>
      call("POST", `quizzes/${quiz.id}/answers`, { body: { round: quiz.round, liked, seconds } }),
    undo: (quiz) => call("DELETE", `quizzes/${quiz.id}/answers/${quiz.answered}`),

    dishes: (query) => call("GET", `${me}/${query.q ? "search" : "recommendations"}`, { query }),
    rank: (body) => call("POST", `${me}/rankings`, { body }),
    plan: (body) => call("POST", `${me}/plans`, { body }),
    recipes: (query) => call("GET", "recipes", { query }),
    recipe: (id) => call("GET", path`recipes/${id}`),

    record: (...events) => call("POST", "events", { body: { events: events.map((event) => ({ ...event, user_id })) } }),
    events: (query) => call("GET", `${me}/events`, { query }),
    forgetEvent: (id) => call("DELETE", me + path`/events/${id}`),
    forgetEvents: (recipe_id, type) => call("DELETE", `${me}/events`, { query: { recipe_id, type } }),
  };
}
