"""The binary format of cached engine states."""

from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plateclick_learner.algorithms.features.basis import MAX_FEATURE_COUNT
from plateclick_learner.algorithms.quiz.adaptive import AdaptiveEngine
from plateclick_learner.algorithms.quiz.base import RoundObservation
from plateclick_learner.algorithms.quiz.plateclick import PlateClickEngine
from plateclick_learner.users.state_serialization import deserialize_state, serialize_state

FEATURES = np.random.default_rng(0).normal(size=(60, MAX_FEATURE_COUNT)).astype(np.float32) / 11
ENGINES = {"adaptive": AdaptiveEngine(FEATURES), "plateclick": PlateClickEngine(FEATURES)}


@pytest.mark.parametrize("engine", ENGINES.values(), ids=ENGINES)
@given(st.lists(st.lists(st.integers(0, 59), min_size=2, max_size=2, unique=True), max_size=23))
def test_state_round_trips_exactly_in_under_64_kilobytes(engine, pairs):
    observations = [RoundObservation((liked_row,), (rejected_row,), True) for liked_row, rejected_row in pairs]
    state = reduce(engine.update_state, observations, engine.create_state())
    data = serialize_state(state)
    restored_state = deserialize_state(data, engine.create_state())
    next_observation = RoundObservation((1,), (2, 3), False)
    expected_scores = engine.predict_scores(engine.update_state(state, next_observation))
    assert np.array_equal(engine.predict_scores(engine.update_state(restored_state, next_observation)), expected_scores)
    assert len(data) < 64_000
