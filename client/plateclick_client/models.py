"""The request and response models of the client. The services use these same classes."""

from plateclick_client.schemas.base import Page
from plateclick_client.schemas.events import (
    Event,
    EventBatch,
    EventFilter,
    EventInput,
    EventsOutcome,
    IngredientPreferences,
)
from plateclick_client.schemas.imports import Import, ImportOptions, ImportRow, RowQuery
from plateclick_client.schemas.jobs import Job, JobRequest
from plateclick_client.schemas.plans import GroupPlanRequest, KeptMeal, Plan, PlanRequest
from plateclick_client.schemas.profiles import Profile
from plateclick_client.schemas.quizzes import Answer, Quiz, QuizOptions, QuizStatistics
from plateclick_client.schemas.recipes import (
    BatchOutcome,
    Card,
    CatalogStatus,
    DismissedMention,
    ExportedRecipe,
    IdentifiedRecipe,
    Recipe,
    RecipeBatch,
    RecipeFinding,
    RecipeInput,
    RecipeQuery,
    RecipeWarning,
    Review,
    UnknownLine,
)
from plateclick_client.schemas.recommendations import (
    Feed,
    FeedQuery,
    GroupFeedRequest,
    GroupRankingRequest,
    Preference,
    Ranking,
    RankingRequest,
    Recommendation,
)
from plateclick_client.schemas.search import Alternatives, AlternativesQuery, SearchQuery
from plateclick_client.schemas.tokens import Token, TokenRequest
from plateclick_client.schemas.user_data import Export
from plateclick_client.schemas.users import Corrections, Goals, Merge, User, UserSettings

__all__ = [
    "Alternatives", "AlternativesQuery", "Answer", "BatchOutcome", "Card", "CatalogStatus", "Corrections",
    "DismissedMention", "Event", "EventBatch", "EventFilter", "EventInput", "EventsOutcome", "Export", "ExportedRecipe",
    "Feed", "FeedQuery", "Goals", "GroupFeedRequest", "GroupPlanRequest", "GroupRankingRequest", "IdentifiedRecipe",
    "Import", "ImportOptions", "ImportRow", "IngredientPreferences", "Job", "JobRequest", "KeptMeal", "Merge", "Page",
    "Plan", "PlanRequest", "Preference", "Profile", "Quiz", "QuizOptions", "QuizStatistics", "Ranking",
    "RankingRequest", "Recipe", "RecipeBatch", "RecipeFinding", "RecipeInput", "RecipeQuery", "RecipeWarning",
    "Recommendation", "Review", "RowQuery", "SearchQuery", "Token", "TokenRequest", "UnknownLine", "User",
    "UserSettings",
]  # fmt: skip
