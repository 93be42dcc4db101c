"""A cache of each user's quiz engine state. On a miss, the state is recomputed from the stored answers."""

from collections.abc import Sequence
from functools import partial, reduce
from hashlib import blake2b
from importlib.metadata import version
from struct import Struct
from typing import Any, get_args

from pydantic_core import to_json

from plateclick_client.schemas.quizzes import EngineName
from plateclick_common.cache.base import Cache
from plateclick_common.concurrency import run_in_thread_if
from plateclick_common.observability import metrics
from plateclick_learner.algorithms.quiz.base import QuizEngine
from plateclick_learner.catalog.snapshot import CatalogSnapshot
from plateclick_learner.users.answers import QuizRound, build_observations
from plateclick_learner.users.state_serialization import deserialize_state, serialize_state

MAX_INLINE_REPLAY_ROUNDS: dict[EngineName, int] = {"adaptive": 20, "plateclick": 1}
"""A longer replay runs in a thread."""
PACKAGE_VERSION = version("plateclick")
CACHE_HEADER = Struct("<I16s")
"""Precedes a serialized state: the number of answers in it, and a digest of all of its inputs."""


class EngineStateCache:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    async def load_state(
        self, incarnation: str, snapshot: CatalogSnapshot, engine_name: EngineName, answers: Sequence[QuizRound]
    ) -> tuple[QuizEngine[Any], Any]:
        """Return the engine and its state after `answers`.

        A cached state is reused only if it has the same features and engine, and its answers are a prefix of `answers`.
        """
        engine = await snapshot.get_quiz_engine(engine_name)
        state = engine.create_state()
        if not answers:
            return engine, state
        key = _build_cache_key(incarnation, engine_name)
        cached_answer_count = 0
        if data := await self._cache.get(key):
            answer_count = int.from_bytes(data[:4], "little")
            if data[: CACHE_HEADER.size] == _build_header(snapshot, engine_name, answers[:answer_count]):
                cached_answer_count = answer_count
                state = deserialize_state(data, template=state, header_size=CACHE_HEADER.size)
        metrics.STATE_CACHE_LOOKUPS.labels("used" if cached_answer_count else "missed").inc()
        if observations := build_observations(snapshot, answers[cached_answer_count:]):
            is_slow = len(observations) > MAX_INLINE_REPLAY_ROUNDS[engine_name]
            state = await run_in_thread_if(is_slow, partial(reduce, engine.update_state), observations, state)
            await self._cache.put(key, serialize_state(state, _build_header(snapshot, engine_name, answers)))
        return engine, state

    async def delete_states(self, incarnation: str) -> None:
        for engine_name in get_args(EngineName):
            await self._cache.delete(_build_cache_key(incarnation, engine_name))


def _build_cache_key(incarnation: str, engine_name: EngineName) -> str:
    return f"plateclick:taste:{incarnation}:{engine_name}"


def _build_header(snapshot: CatalogSnapshot, engine_name: EngineName, answers: Sequence[QuizRound]) -> bytes:
    answer_fields = [(answer.dishes, answer.withdrawn, answer.liked) for answer in answers]
    inputs = to_json((PACKAGE_VERSION, snapshot.get_cache_version(engine_name), answer_fields))
    return CACHE_HEADER.pack(len(answers), blake2b(inputs, digest_size=16).digest())
