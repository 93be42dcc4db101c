"""The ranking strategies `blend`, `quiz` and `ueda`. Each scores every recipe for one user."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

import numpy as np

from plateclick_client.schemas.recommendations import RankingOptions
from plateclick_common.clients.recipes import RecipesClient
from plateclick_common.concurrency import run_in_thread_if
from plateclick_common.web.auth import Caller
from plateclick_learner.algorithms.arrays import Floats, resize_rows
from plateclick_learner.algorithms.ranking.blend import BlendScorer, ScoreComponents, rescale_log_probabilities
from plateclick_learner.algorithms.ranking.interactions import EventCode
from plateclick_learner.recommendations.corrections import GroupCorrection, apply_corrections, resolve_corrections
from plateclick_learner.recommendations.goals import apply_goals, get_active_goals, get_nutrient_percentiles
from plateclick_learner.users.context import UserContext

MAX_INLINE_EVENT_COUNT = 20_000
"""A longer history is scored in a thread."""


@dataclass(frozen=True)
class UserScores:
    """One user's score for every recipe. The optional fields feed the reasons, and depend on the strategy."""

    context: UserContext
    scores: Floats
    preference_scores: Floats
    """The scores before goals and penalties."""
    quiz_scores: Floats | None = None
    blend_scorer: BlendScorer | None = None
    blend_components: ScoreComponents | None = None
    corrections: Sequence[GroupCorrection] = ()
    nutrient_percentiles: Floats | None = None
    """Set only if goals were applied."""
    ueda_favorites: Sequence[str] = ()


async def score_with_quiz(context: UserContext) -> UserScores:
    """Score by the quiz engine alone."""
    scores = await context.predict_quiz_scores()
    return UserScores(context, scores, preference_scores=scores, quiz_scores=scores)


async def score_with_ueda(
    context: UserContext, options: RankingOptions, recipes_client: RecipesClient, caller: Caller
) -> UserScores:
    """Score by the ingredient preferences of Ueda et al., which the recipes service computes."""
    response = await recipes_client.fetch_ueda_scores(caller, context.user.id, _should_avoid_repeats(context, options))
    scores = resize_rows(np.frombuffer(response.scores, "<f4"), len(context.snapshot.recipes))
    return UserScores(context, scores, preference_scores=scores, ueda_favorites=response.favorites)


async def score_with_blend(context: UserContext, options: RankingOptions, now: datetime) -> UserScores:
    """Blend the quiz, history and popularity, then apply the user's corrections, goals and penalties in that order."""
    user = context.user
    quiz_scores = await context.predict_quiz_scores()
    scorer = await context.snapshot.get_blend_scorer()
    components = await _compute_blend_components(context, options, scorer, quiz_scores, now)

    corrections = await resolve_corrections(context.snapshot.recipes, user.corrections)
    preference_scores = apply_corrections(components.preference_scores, corrections)

    scores = preference_scores
    nutrient_percentiles = None
    goal_weight = user.goal_weight if options.goal_weight is None else options.goal_weight
    if goal_weight and (goals := get_active_goals(user.goals)):
        nutrient_percentiles = await get_nutrient_percentiles(context.snapshot)
        scores = apply_goals(preference_scores, nutrient_percentiles, goals, goal_weight)

    return UserScores(
        context,
        components.subtract_penalties(scores),
        preference_scores=preference_scores,
        quiz_scores=quiz_scores,
        blend_scorer=scorer,
        blend_components=components,
        corrections=corrections,
        nutrient_percentiles=nutrient_percentiles,
    )


async def _compute_blend_components(
    context: UserContext, options: RankingOptions, scorer: BlendScorer, quiz_scores: Floats, now: datetime
) -> ScoreComponents:
    interactions = context.interactions
    if len(interactions):
        # Impressions after `now` are ignored, so that showing one page of a feed does not reorder the later pages.
        is_past = interactions.timestamps <= now.timestamp()
        interactions = interactions.filter((interactions.codes != EventCode.SHOWN) | is_past)
    utilities = quiz_scores
    if context.engine_name != "adaptive":
        utilities = rescale_log_probabilities(quiz_scores, len(context.answers))
    local_now = now.astimezone(ZoneInfo(context.user.timezone))
    compute = partial(
        scorer.compute_components, utilities, interactions, local_now, _should_avoid_repeats(context, options)
    )
    return await run_in_thread_if(len(interactions) > MAX_INLINE_EVENT_COUNT, compute)


def _should_avoid_repeats(context: UserContext, options: RankingOptions) -> bool:
    return context.user.avoid_repeats if options.avoid_repeats is None else options.avoid_repeats
