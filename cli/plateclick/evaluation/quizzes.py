"""Evaluates the quiz engines: simulated users answer from their ratings, and each engine ranks held-out recipes."""

import asyncio
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast, get_args

import numpy as np
from msgspec import Struct, field
from rich.progress import Progress

from plateclick.evaluation.config import EvaluationConfig
from plateclick.evaluation.metrics import MIN_USER_COUNT, ConfidenceInterval
from plateclick.evaluation.simulated_user import SimulatedUser
from plateclick_common.errors import CommandError
from plateclick_learner.algorithms.arrays import Floats
from plateclick_learner.algorithms.quiz.adaptive import AdaptiveEngine
from plateclick_learner.algorithms.quiz.base import QuizEngine
from plateclick_learner.algorithms.quiz.baselines import VariantName, create_variant_engine
from plateclick_learner.algorithms.quiz.plateclick import PlateClickEngine
from plateclick_learner.algorithms.quiz.population import build_prior, fit_population_model
from plateclick_learner.catalog.snapshot import CatalogSnapshot
from plateclick_learner.training.service import MAX_TRAINING_USERS

FOLD_COUNT = 5
# The names of the methods are keys in `results.json`.
COLD_START_METHOD = "adaptive, cold"
POPULATION_PRIOR_METHOD = "adaptive, crowd"
POPULATION_MEAN_METHOD = "crowd mean alone"
PAPER_METHOD = "LE+EE"


class QuizMethodMetrics(Struct, frozen=True):
    accuracy_by_round: list[ConfidenceInterval] = field(name="by_round")
    """The pairwise accuracy on held-out recipes, starting before the first answer."""
    top_bottom_accuracy: ConfidenceInterval = field(name="top_against_bottom")
    gain_over_paper: ConfidenceInterval = field(name="over_paper")
    """The paired difference in final accuracy from LE+EE."""
    rounds_to_match_paper: int | None
    """The smallest number of rounds after which the mean accuracy reaches the final accuracy of LE+EE."""


class QuizResults(Struct, frozen=True):
    user_count: int = field(name="people")
    quizzes_per_user: int = field(name="quizzes_each")
    methods: dict[str, QuizMethodMetrics]
    personalization_gain: ConfidenceInterval | None = field(name="gain")
    """The accuracy that a user's answers add to the population mean. None if no population model could be fitted."""


def evaluate_quizzes(
    snapshot: CatalogSnapshot,
    ratings_by_user: Sequence[Mapping[int, float]],
    config: EvaluationConfig,
    progress: Progress,
) -> QuizResults:
    """Evaluate every method on the same users and the same held-out recipes."""
    rng = np.random.default_rng(config.seed)
    users = [SimulatedUser(snapshot.recipes, ratings, config.round_count) for ratings in ratings_by_user]
    users = [user for user in users if user.is_testable]
    users = [users[index] for index in rng.permutation(len(users))[: config.max_user_count]]
    if len(users) < MIN_USER_COUNT:
        raise CommandError(
            f"The ratings need at least {MIN_USER_COUNT} users who rated seven recipes or more, not all equally, "
            f"and have {len(users)}."
        )
    quizzes_per_user = math.ceil(config.min_quiz_count / len(users))
    trials_by_user = [[user.sample_trial(rng) for _ in range(quizzes_per_user)] for user in users]

    def measure_accuracies(method_name: str, engines_by_fold: Sequence[QuizEngine[Any]]) -> Floats:
        """Return the mean over trials, indexed by user, round and metric. Each user gets their fold's engine."""
        accuracies = []
        for index, user in enumerate(progress.track(users, description=method_name)):
            engine = engines_by_fold[index % len(engines_by_fold)]
            accuracies.append(np.mean([user.run_trial(engine, trial) for trial in trials_by_user[index]], axis=0))
        return np.array(accuracies)

    cold_start_engine = asyncio.run(snapshot.get_quiz_engine("adaptive"))
    paper_features = cast(PlateClickEngine, asyncio.run(snapshot.get_quiz_engine("plateclick"))).features
    accuracies_by_method = {
        name: measure_accuracies(name, [create_variant_engine(name, paper_features)])
        for name in reversed(get_args(VariantName))
    }
    accuracies_by_method[COLD_START_METHOD] = measure_accuracies(COLD_START_METHOD, [cold_start_engine])

    personalization_gain = None
    engines_by_fold = list(_cross_validate_prior(snapshot, cold_start_engine, users, rng, progress))
    if len(engines_by_fold) == FOLD_COUNT:
        accuracies = measure_accuracies(POPULATION_PRIOR_METHOD, engines_by_fold)
        accuracies_by_method[POPULATION_MEAN_METHOD] = accuracies[:, [0] * (config.round_count + 1)]
        accuracies_by_method[POPULATION_PRIOR_METHOD] = accuracies
        personalization_gain = ConfidenceInterval.from_samples(accuracies[:, -1, 0] - accuracies[:, 0, 0])
    paper_accuracies = accuracies_by_method[PAPER_METHOD][:, -1, 0]
    methods = {name: _summarize_method(values, paper_accuracies) for name, values in accuracies_by_method.items()}
    return QuizResults(len(users), quizzes_per_user, methods, personalization_gain)


def _cross_validate_prior(
    snapshot: CatalogSnapshot,
    cold_start_engine: QuizEngine[Any],
    users: Sequence[SimulatedUser],
    rng: np.random.Generator,
    progress: Progress,
) -> Iterator[AdaptiveEngine]:
    """For each fold, yield an engine whose prior is fitted to one quiz from each user in the other folds."""
    observations_by_user = [
        [observation for observation, _ in user.take_quiz(cold_start_engine, user.rated_rows, rng)] for user in users
    ]
    for fold in progress.track(range(FOLD_COUNT), description="training"):
        training_set = [
            observations for index, observations in enumerate(observations_by_user) if index % FOLD_COUNT != fold
        ]
        if model := fit_population_model(snapshot.recipes.ids, snapshot.features, training_set[:MAX_TRAINING_USERS]):
            yield AdaptiveEngine(snapshot.features, build_prior(model, snapshot.recipes.rows_by_id, snapshot.features))


def _summarize_method(accuracies: Floats, paper_accuracies: Floats) -> QuizMethodMetrics:
    accuracy_by_round = [ConfidenceInterval.from_samples(values) for values in accuracies[:, :, 0].T]
    paper_mean = ConfidenceInterval.from_samples(paper_accuracies).mean
    matching_rounds = (count for count, accuracy in enumerate(accuracy_by_round) if accuracy.mean >= paper_mean)
    return QuizMethodMetrics(
        accuracy_by_round=accuracy_by_round,
        top_bottom_accuracy=ConfidenceInterval.from_samples(accuracies[:, -1, 1]),
        gain_over_paper=ConfidenceInterval.from_samples(accuracies[:, -1, 0] - paper_accuracies),
        rounds_to_match_paper=next(matching_rounds, None),
    )
