"""The learner's application factory."""

from functools import partial

from fastapi import FastAPI

from plateclick_common import revisions
from plateclick_common.cache.base import Cache
from plateclick_common.clients.recipes import RecipesClient
from plateclick_common.database import Database
from plateclick_common.settings import Settings
from plateclick_common.tasks.background import TaskNotifier
from plateclick_common.web.app import create_service_app
from plateclick_learner.catalog.snapshot_cache import SnapshotCache
from plateclick_learner.plans import endpoints as plan_endpoints
from plateclick_learner.plans.service import MealPlanService
from plateclick_learner.profiles import endpoints as profile_endpoints
from plateclick_learner.profiles.service import ProfileService
from plateclick_learner.quizzes import endpoints as quiz_endpoints
from plateclick_learner.quizzes.service import QuizService
from plateclick_learner.recommendations import endpoints as recommendation_endpoints
from plateclick_learner.recommendations.context import RankingContextBuilder
from plateclick_learner.recommendations.service import RecommendationService
from plateclick_learner.search import endpoints as search_endpoints
from plateclick_learner.search.service import SearchService
from plateclick_learner.training import endpoints as training_endpoints
from plateclick_learner.training.service import TrainingService
from plateclick_learner.users.context import UserContextLoader


def create_app(
    settings: Settings, database: Database, recipes_client: RecipesClient, cache: Cache, notify: TaskNotifier
) -> FastAPI:
    snapshot_cache = SnapshotCache(database, recipes_client)
    user_loader = UserContextLoader(database, recipes_client, snapshot_cache, cache)
    context_builder = RankingContextBuilder(user_loader, recipes_client)
    training_service = TrainingService(database, recipes_client, snapshot_cache, settings.train_interval, notify)
    app = create_service_app(
        "learner",
        quiz_endpoints.router,
        recommendation_endpoints.router,
        profile_endpoints.router,
        search_endpoints.router,
        plan_endpoints.router,
        training_endpoints.router,
        quiz_endpoints.internal_router,
        readiness_checks=[partial(database.read, revisions.read_revisions, "")],
        tasks=training_service.tasks,
    )
    app.state.quiz_service = QuizService(database, user_loader)
    app.state.recommendation_service = RecommendationService(user_loader, context_builder)
    app.state.profile_service = ProfileService(user_loader)
    app.state.search_service = SearchService(context_builder, recipes_client)
    app.state.meal_plan_service = MealPlanService(context_builder, recipes_client)
    app.state.job_queue = training_service.job_queue
    return app
