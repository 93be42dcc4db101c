"""RankingContext: the scores and filters of one request, for a user or a group. Every ranked route starts from one."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from plateclick_client.schemas.recommendations import MemberFit, RankingOptions, Reason, Recommendation
from plateclick_common.clients.recipes import RecipesClient
from plateclick_common.database import utc_now
from plateclick_common.web.auth import Caller
from plateclick_learner.algorithms.arrays import Floats, Mask
from plateclick_learner.catalog.filters import CandidateFilter, apply_filters, build_request_filters
from plateclick_learner.catalog.snapshot import CatalogSnapshot
from plateclick_learner.recommendations.groups import (
    aggregate_group_scores,
    build_veto_filter,
    compute_member_percentiles,
)
from plateclick_learner.recommendations.reasons import ReasonBuilder
from plateclick_learner.recommendations.strategies import (
    UserScores,
    score_with_blend,
    score_with_quiz,
    score_with_ueda,
)
from plateclick_learner.users.context import UserContext, UserContextLoader

type UserOrGroup = str | Sequence[str]
"""One user's id, or the ids of a group's members. A sequence of one id is a group."""


@dataclass(frozen=True)
class RankingContext:
    snapshot: CatalogSnapshot
    origin: str
    """The base of the image URLs in the response."""
    members: Sequence[UserScores]
    filters: Sequence[CandidateFilter]
    scores: Floats
    member_percentiles: Sequence[Floats] = ()
    """For a group, every recipe's percentile for each member. Empty for a single user."""

    def build_allowed_mask(self, *extra_filters: CandidateFilter) -> Mask:
        return apply_filters(self.snapshot.recipes, [*self.filters, *extra_filters])

    def build_recommendations(self, rows: Sequence[int], scores: Sequence[float]) -> list[Recommendation]:
        cards = [self.snapshot.recipes.build_card(row, self.origin) for row in rows]
        reasons_by_member = [ReasonBuilder(member).build_reasons(rows) for member in self.members]
        if not self.member_percentiles:
            return [
                Recommendation(recipe=card, score=score, reasons=reasons)
                for card, score, reasons in zip(cards, scores, reasons_by_member[0], strict=True)
            ]
        recommendations = []
        for row, card, score, *member_reasons in zip(rows, cards, scores, *reasons_by_member, strict=True):
            percentiles = [float(by_row[row]) for by_row in self.member_percentiles]
            fits = [
                MemberFit(user_id=member.context.user.id, fit=round(percentile, 3), reasons=reasons)
                for member, percentile, reasons in zip(self.members, percentiles, member_reasons, strict=True)
            ]
            top_percent = math.ceil(100 * (1 - min(percentiles)))
            reason = Reason(code="fits_group", text=f"Within everyone's limits, and in everyone's top {top_percent}%")
            recommendations.append(Recommendation(recipe=card, score=score, reasons=[reason], members=fits))
        return recommendations


class RankingContextBuilder:
    def __init__(self, user_loader: UserContextLoader, recipes_client: RecipesClient) -> None:
        self._user_loader = user_loader
        self._recipes_client = recipes_client

    async def build_context(
        self, caller: Caller, user_or_group: UserOrGroup, options: RankingOptions, now: datetime | None = None
    ) -> RankingContext:
        """Score the catalog as of `now`, which defaults to the current time."""
        if isinstance(user_or_group, str):
            user_contexts = [await self._user_loader.load_context(caller, user_or_group)]
        else:
            user_contexts = await self._user_loader.load_group_contexts(caller, user_or_group)
        snapshot = user_contexts[0].snapshot
        now = now or utc_now()
        members = [await self._score_recipes(caller, user_context, options, now) for user_context in user_contexts]
        filters = []
        for user_context in user_contexts:
            filters += user_context.build_filters(options.exclude_cooked)
        filters += build_request_filters(snapshot.recipes, options)
        if isinstance(user_or_group, str):
            return RankingContext(snapshot, caller.origin, members, filters, members[0].scores)

        scores, member_percentiles = await asyncio.to_thread(
            lambda: (aggregate_group_scores(members), compute_member_percentiles(members))
        )
        filters += [
            build_veto_filter(member, percentiles)
            for member, percentiles in zip(members, member_percentiles, strict=True)
            if member.context.has_feedback
        ]
        return RankingContext(snapshot, caller.origin, members, filters, scores, member_percentiles)

    async def _score_recipes(
        self, caller: Caller, context: UserContext, options: RankingOptions, now: datetime
    ) -> UserScores:
        match options.strategy:
            case "blend":
                return await score_with_blend(context, options, now)
            case "quiz":
                return await score_with_quiz(context)
            case "ueda":
                return await score_with_ueda(context, options, self._recipes_client, caller)
