// This must compile against the types that openapi-typescript generates. Each marked line must be a type error.
import createClient from "openapi-fetch";
import type { components, paths } from "./plateclick";

const api = createClient<paths>({ baseUrl: "http://127.0.0.1:8000" });
const path = { user_id: "alice" };

export async function callApi(): Promise<string[]> {
  await api.PUT("/v1/users/{user_id}", { params: { path }, body: { allergens: ["peanut"], goals: { fat: "reduce" } } });
  // @ts-expect-error: not an allergen
  await api.PUT("/v1/users/{user_id}", { params: { path }, body: { allergens: ["peanutt"] } });

  const { data: quiz, error } = await api.POST("/v1/users/{user_id}/quizzes", { params: { path }, body: { rounds: 5 } });
  if (error) throw new Error(error.detail);
  // @ts-expect-error: a quiz that is done has no question
  quiz.question.dishes;
  const dishes: components["schemas"]["Card"][] = quiz.question?.dishes ?? [];
  await api.POST("/v1/quizzes/{quiz_id}/answers", {
    params: { path: { quiz_id: quiz.id } },
    body: { round: quiz.round, liked: dishes.map((dish) => dish.id) },
  });

  await api.POST("/v1/events", { body: { events: [{ user_id: "alice", recipe_id: "pho", type: "cooked" }] } });
  const plan = await api.POST("/v1/users/{user_id}/plans", { params: { path }, body: { days: 3 } });
  const feed = await api.GET("/v1/users/{user_id}/recommendations", { params: { path, query: { strategy: "ueda" } } });
  const items = [...(feed.data?.items ?? []), ...(plan.data?.days.flatMap((day) => day.meals) ?? [])];
  return items.map((item) => `${item.recipe.title}: ${item.reasons[0].text}`);
}
