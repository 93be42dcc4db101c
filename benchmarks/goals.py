"""Measures the trade-off between preference score and calories under the goal `calories: reduce`, by `goal_weight`.

It uses a real catalog and the real encoder. Each simulated user likes one random main course and the four recipes that
are most similar to it.
"""

import random
import statistics
import subprocess
from pathlib import Path

import httpx
import typer
from deployment import CLI_COMMAND, start_deployment

USER_COUNT = 60
GOAL_WEIGHTS = (0, 0.25, 0.5, 0.75, 1)


def get_recipe_ids(response: httpx.Response) -> list[str]:
    return [item["recipe"]["id"] for item in response.json()["items"]]


def fetch_main_course_calories(api: httpx.Client) -> dict[str, float | None]:
    """Return the calories of each main course among the first 1,000 recipes, by recipe id."""
    api.put("/v1/users/all", json={})
    preferences = api.get("/v1/users/all/preferences", params={"limit": 1000}).json()["items"]
    recipe_ids = [preference["recipe_id"] for preference in preferences]
    main_courses = api.post("/v1/users/all/rankings", json={"recipe_ids": recipe_ids, "course": "main"})
    return {
        recipe_id: api.get(f"/v1/recipes/{recipe_id}").json()["nutrition"].get("calories_kcal")
        for recipe_id in get_recipe_ids(main_courses)
    }


def create_simulated_user(api: httpx.Client, user_id: str, favorite_id: str) -> None:
    api.put(f"/v1/users/{user_id}", json={"goals": {"calories": "reduce"}})
    similar_recipes = api.get(f"/v1/users/{user_id}/similar/{favorite_id}", params={"limit": 4, "goal_weight": 0})
    liked_ids = [favorite_id, *get_recipe_ids(similar_recipes)]
    events = [{"user_id": user_id, "recipe_id": recipe_id, "type": "liked"} for recipe_id in liked_ids]
    api.post("/v1/events", json={"events": events})


def measure_goal_tradeoff(api: httpx.Client) -> None:
    calories = fetch_main_course_calories(api)
    samples_by_weight: dict[float, list[tuple[float, float, float]]] = {weight: [] for weight in GOAL_WEIGHTS}
    favorite_ids = random.Random(0).sample(sorted(calories), min(USER_COUNT, len(calories)))
    for user_index, favorite_id in enumerate(favorite_ids):
        create_simulated_user(api, str(user_index), favorite_id)
        user_path = f"/v1/users/{user_index}"
        ranking = api.post(f"{user_path}/rankings", json={"recipe_ids": list(calories), "goal_weight": 0}).json()
        scores = {item["recipe"]["id"]: item["score"] for item in ranking["items"]}
        mean, std = statistics.mean(scores.values()), statistics.pstdev(scores.values())
        for weight in GOAL_WEIGHTS:
            params = {"limit": 10, "course": "main", "goal_weight": weight}
            for recipe_id in get_recipe_ids(api.get(f"{user_path}/recommendations", params=params)):
                if calories.get(recipe_id) is not None:
                    z_score = (scores[recipe_id] - mean) / std
                    percentile = 1 - list(scores).index(recipe_id) / len(scores)
                    samples_by_weight[weight].append((calories[recipe_id], z_score, percentile))
    print(f"{len(calories)} main courses, median {statistics.median(filter(None, calories.values())):.0f} kcal")
    for weight, samples in samples_by_weight.items():
        recommended_calories, z_scores, percentiles = zip(*samples, strict=True)
        print(
            f"goal_weight={weight}: median {statistics.median(recommended_calories):.0f} kcal, "
            f"preference score {statistics.mean(z_scores):+.2f} σ, "
            f"above {statistics.mean(percentiles):.0%} of main courses"
        )


def main(catalog: Path) -> None:
    with start_deployment(real_encoder=True) as deployment:
        subprocess.run([*CLI_COMMAND, "import", catalog], env=deployment.env, check=False)
        measure_goal_tradeoff(deployment.api)


if __name__ == "__main__":
    typer.run(main)
