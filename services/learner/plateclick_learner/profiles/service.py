"""Builds a user's taste profile from inferred affinities and explicit corrections."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from plateclick_client.schemas.profiles import Evidence, Liking, Likings, Profile
from plateclick_common.web.auth import Caller
from plateclick_learner.algorithms.affinity import AffinityModel
from plateclick_learner.algorithms.arrays import Mask, Rows
from plateclick_learner.algorithms.quiz.adaptive import Prior
from plateclick_learner.algorithms.ranking.interactions import EventCode
from plateclick_learner.catalog.filters import apply_filters
from plateclick_learner.catalog.snapshot import FEATURES_DEPENDENCY, CatalogSnapshot
from plateclick_learner.users.context import UserContext, UserContextLoader

MIN_GROUP_SIZE = 3
MIN_REJECTED_COUNT = 2
"""An ingredient or cuisine is reported as disliked only if the user has rejected this many of its recipes."""
MIN_CONFIDENCE = 0.6
MAX_INFERRED_CONFIDENCE = 0.99
MAX_LIST_LENGTH = 12
"""Inferred entries are added to a `liked` or `disliked` list until it has this length."""


class _RecipeGroup(NamedTuple):
    category: str
    """`ingredients`, `cuisines` or `traits`."""
    name: str
    rows: Rows


@dataclass(frozen=True)
class _GroupIndex:
    groups: list[_RecipeGroup]
    model: AffinityModel
    """Predicts an affinity for each of `groups`."""


class _InferredAffinity(NamedTuple):
    name: str
    mean: float
    confidence: float


class ProfileService:
    def __init__(self, user_loader: UserContextLoader) -> None:
        self._user_loader = user_loader

    async def build_profile(self, caller: Caller, user_id: str) -> Profile:
        context = await self._user_loader.load_context(caller, user_id)
        affinities_by_category = await _infer_affinities(context) if context.has_feedback else {}
        likings_by_category = {
            category: _merge_with_corrections(affinities_by_category.get(category, []), ratings)
            for category, ratings in vars(context.user.corrections).items()
        }
        evidence = Evidence(answers=len(context.answers), events=len(context.interactions))
        return Profile.model_validate({"user_id": user_id, "evidence": evidence, **likings_by_category})


async def _infer_affinities(context: UserContext) -> dict[str, list[_InferredAffinity]]:
    """Return each category's affinities, in descending order of confidence.

    A group that the user's dietary restrictions exclude entirely is omitted, because the user was never shown it.
    """
    snapshot = context.snapshot
    # Only the adaptive engine has a posterior covariance, so it is used whichever engine asked the questions.
    _, posterior = await context.load_engine_state("adaptive")
    dependencies = [FEATURES_DEPENDENCY, "foods", "staples", "traits", "cuisine"]
    group_index = await snapshot.get_or_compute(_build_group_index, dependencies, await snapshot.find_prior())
    affinities = group_index.model.predict_affinities(posterior, context.interactions)
    allowed_mask = apply_filters(snapshot.recipes, context.restriction_filters)
    is_accepted, is_rejected = _build_feedback_masks(context)

    confident_count = np.count_nonzero(affinities.confidences >= MIN_CONFIDENCE)
    affinities_by_category = defaultdict(list)
    for index in np.argsort(-affinities.confidences, kind="stable")[:confident_count].tolist():
        category, name, rows = group_index.groups[index]
        affinity = _InferredAffinity(name, float(affinities.means[index]), float(affinities.confidences[index]))
        if affinity.mean > 0:
            has_direct_feedback = is_accepted[rows].any()
        else:
            has_direct_feedback = np.count_nonzero(is_rejected[rows]) >= MIN_REJECTED_COUNT
        if (has_direct_feedback or category == "traits") and allowed_mask[rows].any():
            affinities_by_category[category].append(affinity)
    return affinities_by_category


def _build_feedback_masks(context: UserContext) -> tuple[Mask, Mask]:
    """Return the recipes with positive feedback and those with negative feedback, from answers and events."""
    recipes = context.snapshot.recipes
    is_accepted = recipes.build_id_mask(recipe_id for answer in context.answers for recipe_id in answer.liked_ids)
    is_rejected = recipes.build_id_mask(recipe_id for answer in context.answers for recipe_id in answer.rejected_ids)
    rows = context.interactions.rows
    codes = context.interactions.codes
    is_accepted[rows[(codes != EventCode.SHOWN) & (codes != EventCode.DISLIKED)]] = True
    is_rejected[rows[codes == EventCode.DISLIKED]] = True
    return is_accepted, is_rejected


def _merge_with_corrections(affinities: Iterable[_InferredAffinity], ratings: Mapping[str, str]) -> Likings:
    """List the corrections in `ratings` first, followed by the `affinities` that they do not override."""
    likings_by_rating: dict[str, list[Liking]] = defaultdict(list)
    for name, rating in ratings.items():
        likings_by_rating[rating].append(Liking(name=name, strength=1, confidence=1, corrected=True))
    corrected_names = {name.casefold() for name in ratings}
    for affinity in affinities:
        likings = likings_by_rating["like" if affinity.mean > 0 else "dislike"]
        if affinity.name.casefold() not in corrected_names and len(likings) < MAX_LIST_LENGTH:
            strength = round(math.tanh(abs(affinity.mean)), 2)
            confidence = min(round(affinity.confidence, 2), MAX_INFERRED_CONFIDENCE)
            likings.append(Liking(name=affinity.name, strength=strength, confidence=confidence, corrected=False))
    return Likings(liked=likings_by_rating["like"], disliked=likings_by_rating["dislike"])


def _build_group_index(snapshot: CatalogSnapshot, prior: Prior | None) -> _GroupIndex:
    recipes = snapshot.recipes
    catalog_rows = np.flatnonzero(recipes.is_active & snapshot.is_embedded)
    rows_by_group: dict[tuple[str, str], list[int]] = defaultdict(list)
    cuisine_spellings: dict[tuple[str, ...], str] = {}  # cuisines that differ only in case take the first spelling
    for row in catalog_rows.tolist():
        for food in recipes.list_non_staple_foods(row):
            rows_by_group["ingredients", food].append(row)
        for trait in recipes.list_labels("traits", row):
            rows_by_group["traits", trait].append(row)
        if cuisine := recipes.get_cuisine(row):
            spelling = cuisine_spellings.setdefault(tuple(recipes.list_labels("cuisines", row)), cuisine)
            rows_by_group["cuisines", spelling].append(row)
    large_groups = {key: rows for key, rows in sorted(rows_by_group.items()) if len(rows) >= MIN_GROUP_SIZE}
    groups = [_RecipeGroup(category, name, np.array(rows)) for (category, name), rows in large_groups.items()]
    return _GroupIndex(groups, AffinityModel(snapshot.features, catalog_rows, list(large_groups.values()), prior))
