"""Score aggregation and vetoes for a group of users."""

from collections.abc import Sequence

import numpy as np

from plateclick_learner.algorithms.arrays import Floats
from plateclick_learner.algorithms.ranking.interactions import EventCode
from plateclick_learner.algorithms.scaling import center_scores, compute_percentiles, standardize_scores
from plateclick_learner.catalog.filters import CandidateFilter
from plateclick_learner.recommendations.strategies import UserScores

VETO_QUANTILE = 0.15
"""A member vetoes a recipe that is below this quantile of their preference scores, if VETO_MARGIN also holds."""
VETO_MARGIN = 0.5
"""The minimum distance of a vetoed recipe below the member's mean preference score."""


def aggregate_group_scores(members: Sequence[UserScores]) -> Floats:
    """Return the mean plus the minimum ("least misery") of the members' z-scores, for each recipe."""
    z_scores = np.array([standardize_scores(member.scores) for member in members])
    group_scores: Floats = z_scores.mean(axis=0) + z_scores.min(axis=0)
    return group_scores


def compute_member_percentiles(members: Sequence[UserScores]) -> list[Floats]:
    """Return, for each member, every active recipe's percentile by that member's preference scores."""
    return [
        compute_percentiles(np.where(member.context.snapshot.recipes.is_active, member.preference_scores, np.nan))
        for member in members
    ]


def build_veto_filter(member: UserScores, percentiles: Floats) -> CandidateFilter:
    """Exclude the member's lowest-scoring recipes, and both recipes of any pair in which they liked neither.

    A recipe for which the member has a `liked`, `cooked` or `ordered` event is never vetoed.
    """
    context = member.context
    interactions = context.interactions
    rejected_pairs = [answer for answer in context.answers if answer.kind == "pair" and not answer.liked_ids]
    rejected_ids = [recipe_id for answer in rejected_pairs for recipe_id in answer.dishes]
    is_vetoed = (percentiles < VETO_QUANTILE) & (center_scores(member.preference_scores) < -VETO_MARGIN)
    is_vetoed[context.snapshot.recipes.find_rows(rejected_ids)] = True
    is_vetoed[interactions.rows[interactions.is_meal | (interactions.codes == EventCode.LIKED)]] = False
    return CandidateFilter(~is_vetoed, "unwanted", user_id=context.user.id)
