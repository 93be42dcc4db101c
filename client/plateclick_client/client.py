"""The client, with one method for each public route, named after its OpenAPI operation id."""

from collections.abc import Iterator, Sequence
from typing import IO

from plateclick_client import models
from plateclick_client.connection import BaseClient, build_path


class Client(BaseClient):
    """A synchronous, thread-safe client. Each `list_` method iterates over all pages."""

    def put_recipe(self, recipe_id: str, recipe: models.RecipeInput) -> models.Recipe:
        return self._fetch_model(models.Recipe, "PUT", build_path("recipes", recipe_id), recipe)

    def put_many_recipes(self, recipes: Sequence[models.IdentifiedRecipe]) -> models.BatchOutcome:
        return self._fetch_model(
            models.BatchOutcome, "POST", build_path("recipes"), models.RecipeBatch(recipes=list(recipes))
        )

    def get_recipe(self, recipe_id: str) -> models.Recipe:
        return self._fetch_model(models.Recipe, "GET", build_path("recipes", recipe_id))

    def list_recipes(self, query: models.RecipeQuery | None = None) -> Iterator[models.Recipe]:
        return self._iter_items(models.Page[models.Recipe], build_path("recipes"), query)

    def delete_recipe(self, recipe_id: str) -> None:
        self._send_request("DELETE", build_path("recipes", recipe_id))

    def put_photo(self, recipe_id: str, photo: bytes) -> models.Recipe:
        return self._fetch_model(models.Recipe, "PUT", build_path("recipes", recipe_id, "image"), photo)

    def get_photo(self, recipe_id: str) -> bytes:
        return self._send_request("GET", build_path("recipes", recipe_id, "image")).content

    def put_review(self, recipe_id: str, review: models.Review) -> models.Recipe:
        return self._fetch_model(models.Recipe, "PUT", build_path("recipes", recipe_id, "review"), review)

    def delete_review(self, recipe_id: str) -> models.Recipe:
        return self._fetch_model(models.Recipe, "DELETE", build_path("recipes", recipe_id, "review"))

    def get_catalog_status(self) -> models.CatalogStatus:
        return self._fetch_model(models.CatalogStatus, "GET", build_path("catalog"))

    def get_catalog_map(self) -> bytes:
        return self._send_request("GET", build_path("catalog", "map")).content

    def list_exported_recipes(self) -> Iterator[models.ExportedRecipe]:
        return self._iter_items(models.Page[models.ExportedRecipe], build_path("catalog", "export"))

    def list_unknown_lines(self) -> Iterator[models.UnknownLine]:
        return self._iter_items(models.Page[models.UnknownLine], build_path("catalog", "unknown-lines"))

    def start_import(self, file: bytes | IO[bytes], options: models.ImportOptions | None = None) -> models.Import:
        """Upload `file` from its current position. It must be seekable, so that the upload can be retried."""
        return self._fetch_model(models.Import, "POST", build_path("imports"), file, options)

    def get_import(self, import_id: str) -> models.Import:
        return self._fetch_model(models.Import, "GET", build_path("imports", import_id))

    def list_imports(self) -> Iterator[models.Import]:
        return self._iter_items(models.Page[models.Import], build_path("imports"))

    def list_import_rows(self, import_id: str, query: models.RowQuery | None = None) -> Iterator[models.ImportRow]:
        return self._iter_items(models.Page[models.ImportRow], build_path("imports", import_id, "rows"), query)

    def put_user(self, user_id: str, settings: models.UserSettings | None = None) -> models.User:
        return self._fetch_model(models.User, "PUT", build_path("users", user_id), settings or models.UserSettings())

    def get_user(self, user_id: str) -> models.User:
        return self._fetch_model(models.User, "GET", build_path("users", user_id))

    def list_users(self) -> Iterator[models.User]:
        return self._iter_items(models.Page[models.User], build_path("users"))

    def create_token(self, user_id: str, request: models.TokenRequest | None = None) -> models.Token:
        return self._fetch_model(models.Token, "POST", build_path("users", user_id, "tokens"), request)

    def merge_user(self, user_id: str, from_user_id: str) -> models.User:
        return self._fetch_model(
            models.User, "POST", build_path("users", user_id, "merges"), models.Merge(from_user_id=from_user_id)
        )

    def export_user(self, user_id: str) -> models.Export:
        return self._fetch_model(models.Export, "GET", build_path("users", user_id, "export"))

    def erase_user(self, user_id: str) -> bool:
        """Return False if deletion is pending in an unavailable service. The server retries it automatically."""
        return self._send_request("DELETE", build_path("users", user_id)).status_code == 204

    def start_quiz(self, user_id: str, options: models.QuizOptions | None = None) -> models.Quiz:
        return self._fetch_model(models.Quiz, "POST", build_path("users", user_id, "quizzes"), options)

    def get_quiz(self, quiz_id: str) -> models.Quiz:
        return self._fetch_model(models.Quiz, "GET", build_path("quizzes", quiz_id))

    def answer_question(self, quiz_id: str, answer: models.Answer) -> models.Quiz:
        return self._fetch_model(models.Quiz, "POST", build_path("quizzes", quiz_id, "answers"), answer)

    def undo_answer(self, quiz_id: str, round: int) -> models.Quiz:
        return self._fetch_model(models.Quiz, "DELETE", build_path("quizzes", quiz_id, "answers", round))

    def get_quiz_statistics(self) -> models.QuizStatistics:
        return self._fetch_model(models.QuizStatistics, "GET", build_path("quiz-statistics"))

    def record_events(self, events: Sequence[models.EventInput]) -> models.EventsOutcome:
        return self._fetch_model(
            models.EventsOutcome, "POST", build_path("events"), models.EventBatch(events=list(events))
        )

    def list_events(self, user_id: str, which: models.EventFilter | None = None) -> Iterator[models.Event]:
        return self._iter_items(models.Page[models.Event], build_path("users", user_id, "events"), which)

    def delete_event(self, user_id: str, event_id: str) -> None:
        self._send_request("DELETE", build_path("users", user_id, "events", event_id))

    def delete_events(self, user_id: str, which: models.EventFilter) -> None:
        self._send_request("DELETE", build_path("users", user_id, "events"), query=which)

    def get_ingredient_preferences(self, user_id: str) -> models.IngredientPreferences:
        return self._fetch_model(models.IngredientPreferences, "GET", build_path("users", user_id, "ingredients"))

    def get_profile(self, user_id: str) -> models.Profile:
        return self._fetch_model(models.Profile, "GET", build_path("users", user_id, "profile"))

    def get_preferences(self, user_id: str) -> Iterator[models.Preference]:
        """Iterate over the user's whole preference vector."""
        return self._iter_items(models.Page[models.Preference], build_path("users", user_id, "preferences"))

    def get_recommendations(self, user_id: str, query: models.FeedQuery | None = None) -> models.Feed:
        """Return one page. `iter_recommendations` iterates over all pages."""
        return self._fetch_model(models.Feed, "GET", build_path("users", user_id, "recommendations"), query=query)

    def iter_recommendations(
        self, user_id: str, query: models.FeedQuery | None = None
    ) -> Iterator[models.Recommendation]:
        return self._iter_items(models.Feed, build_path("users", user_id, "recommendations"), query)

    def rank_recipes(self, user_id: str, request: models.RankingRequest) -> models.Ranking:
        return self._fetch_model(models.Ranking, "POST", build_path("users", user_id, "rankings"), request)

    def search_by_words(self, user_id: str, query: models.SearchQuery) -> models.Feed:
        return self._fetch_model(models.Feed, "GET", build_path("users", user_id, "search"), query=query)

    def search_by_photo(self, user_id: str, photo: bytes, query: models.FeedQuery | None = None) -> models.Feed:
        return self._fetch_model(models.Feed, "POST", build_path("users", user_id, "photo-search"), photo, query)

    def get_similar(self, user_id: str, recipe_id: str, query: models.FeedQuery | None = None) -> models.Feed:
        return self._fetch_model(models.Feed, "GET", build_path("users", user_id, "similar", recipe_id), query=query)

    def get_alternatives(
        self, user_id: str, recipe_id: str, query: models.AlternativesQuery | None = None
    ) -> models.Alternatives:
        return self._fetch_model(
            models.Alternatives, "GET", build_path("users", user_id, "alternatives", recipe_id), query=query
        )

    def make_plan(self, user_id: str, request: models.PlanRequest | None = None) -> models.Plan:
        return self._fetch_model(
            models.Plan, "POST", build_path("users", user_id, "plans"), request or models.PlanRequest()
        )

    def recommend_to_group(self, request: models.GroupFeedRequest) -> models.Feed:
        return self._fetch_model(models.Feed, "POST", build_path("groups", "recommendations"), request)

    def rank_for_group(self, request: models.GroupRankingRequest) -> models.Ranking:
        return self._fetch_model(models.Ranking, "POST", build_path("groups", "rankings"), request)

    def make_group_plan(self, request: models.GroupPlanRequest) -> models.Plan:
        return self._fetch_model(models.Plan, "POST", build_path("groups", "plans"), request)

    def start_job(self, request: models.JobRequest) -> models.Job:
        return self._fetch_model(models.Job, "POST", build_path("jobs"), request)

    def get_job(self, job_id: str) -> models.Job:
        return self._fetch_model(models.Job, "GET", build_path("jobs", job_id))
