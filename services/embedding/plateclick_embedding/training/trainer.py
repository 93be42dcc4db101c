"""Minimizes the contrastive loss with Nesterov's accelerated gradient, with checkpoints."""

import json
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load, save
from torch import Tensor, nn
from torch.nn.functional import normalize

from plateclick_common.errors import CommandError
from plateclick_common.files import write_atomically
from plateclick_common.settings import Settings
from plateclick_embedding.inference.batching import select_device
from plateclick_embedding.inference.networks import FoodCnn, PrototypeHead
from plateclick_embedding.inference.siglip import is_siglip
from plateclick_embedding.inference.types import Pixels
from plateclick_embedding.models.loading import translate_load_errors
from plateclick_embedding.models.reference import (
    METADATA_KEY,
    WEIGHTS_FILE,
    Backbone,
    ModelMetadata,
    ModelReference,
    compute_revision,
    get_base_model,
    read_metadata_json,
    write_revision,
)
from plateclick_embedding.training.config import CHECKPOINT_FILE, TrainingConfig
from plateclick_embedding.training.contrastive import compute_contrastive_loss, sample_batch
from plateclick_embedding.training.dataset import Example
from plateclick_embedding.training.example_vectors import embed_examples
from plateclick_embedding.training.progress import ProgressTracker

MOMENTUM = 0.9
CHECKPOINT_INTERVAL_SECONDS = 60

InputLoader = Callable[[NDArray[np.intp]], Tensor]
"""Returns the network's input for the examples at the given indices of the training set."""


class Trainer:
    """Trains a network on `classes`, and resumes from the checkpoint in `output_directory` if there is one.

    A resumed run has the same result as an uninterrupted one.
    """

    def __init__(
        self,
        classes: Sequence[Sequence[Example]],
        config: TrainingConfig,
        output_directory: Path,
        settings: Settings,
        track_progress: ProgressTracker,
    ) -> None:
        self._config = config
        self._output_directory = output_directory
        self._checkpoint_path = output_directory / CHECKPOINT_FILE
        self._track_progress = track_progress
        self._class_ranges = [range(*bounds) for bounds in pairwise(accumulate(map(len, classes), initial=0))]
        examples = [example for class_examples in classes for example in class_examples]
        self._metadata = ModelMetadata(
            backbone=config.backbone,
            base=_resolve_base_model(settings),
            classes=[class_examples[0].label for class_examples in classes],
            photos=[example.digest for example in examples],
        )
        self._run_hash = sha256(repr((config, self._metadata, self._class_ranges)).encode()).hexdigest()
        self.completed_steps = self._read_checkpoint_step()

        torch.manual_seed(config.seed)
        self._device = select_device(settings.encoder_device)
        if config.backbone == Backbone.HEAD:
            network, self._load_inputs = self._create_head(examples, settings)
        else:
            network, self._load_inputs = _create_food_cnn(examples)
        self._network = network.to(self._device)
        self._optimizer = torch.optim.SGD(network.parameters(), config.learning_rate, MOMENTUM, nesterov=True)
        if self.completed_steps:
            self._load_checkpoint()

    def train(self) -> Iterator[float]:
        """Yield the loss of each step, and save the model after the last step."""
        last_checkpoint_time = time.monotonic()
        remaining_steps = range(self.completed_steps, self._config.step_count)
        for step in self._track_progress(remaining_steps, description="Training"):
            loss = self._train_step(step)
            self.completed_steps = step + 1
            if time.monotonic() - last_checkpoint_time >= CHECKPOINT_INTERVAL_SECONDS:
                self._save_checkpoint()
                last_checkpoint_time = time.monotonic()
            yield loss
        weights_path = self._output_directory / WEIGHTS_FILE
        _write_tensors(weights_path, self._network.state_dict(), self._metadata.model_dump_json())
        write_revision(self._output_directory, compute_revision(self._output_directory))
        self._checkpoint_path.unlink(missing_ok=True)

    def _create_head(self, examples: Sequence[Example], settings: Settings) -> tuple[nn.Module, InputLoader]:
        vectors = torch.from_numpy(embed_examples(examples, self._metadata.base, settings, self._track_progress))
        labels = torch.tensor([label for label, indices in enumerate(self._class_ranges) for _ in indices])
        head = PrototypeHead(vectors.shape[1], len(self._class_ranges))
        head.initialize_from_data(vectors, labels)
        return head, lambda indices: vectors[torch.from_numpy(indices)]

    def _train_step(self, step: int) -> float:
        config = self._config
        rng = np.random.default_rng([config.seed, step])
        batch = sample_batch(self._class_ranges, config.similar_pairs_per_step, rng)
        features = normalize(self._network(self._load_inputs(batch.example_indices).to(self._device)))
        left, right = (features.index_select(0, indices) for indices in torch.from_numpy(batch.pairs).to(self._device))
        loss = compute_contrastive_loss(left, right, torch.from_numpy(batch.is_similar).to(self._device), config.margin)
        if not loss.isfinite():
            raise CommandError(
                f"Training diverged at step {step + 1}. Use a --learning-rate below {config.learning_rate:g}."
            )
        self._optimizer.param_groups[0]["lr"] = config.learning_rate * (1 - step / config.step_count)
        self._optimizer.zero_grad()
        loss.backward()
        self._optimizer.step()
        return loss.item()

    def _save_checkpoint(self) -> None:
        momentum_buffers = {
            f"momentum.{name}": self._optimizer.state[parameter]["momentum_buffer"]
            for name, parameter in self._network.named_parameters()
        }
        metadata_json = json.dumps({"run": self._run_hash, "step": self.completed_steps})
        _write_tensors(self._checkpoint_path, self._network.state_dict() | momentum_buffers, metadata_json)

    def _read_checkpoint_step(self) -> int:
        """Return the number of steps that the checkpoint has completed, or 0 if there is no checkpoint."""
        if not self._checkpoint_path.exists():
            return 0
        metadata = json.loads(read_metadata_json(self._checkpoint_path))
        if metadata["run"] != self._run_hash:
            raise CommandError(
                f"{self._checkpoint_path} is from a run with other photos or options. "
                "Repeat that run's command, or delete the file."
            )
        return int(metadata["step"])

    def _load_checkpoint(self) -> None:
        tensors = load(self._checkpoint_path.read_bytes())
        for name, parameter in self._network.named_parameters():
            self._optimizer.state[parameter]["momentum_buffer"] = tensors.pop(f"momentum.{name}").to(self._device)
        self._network.load_state_dict(tensors)


def _create_food_cnn(examples: Sequence[Example]) -> tuple[nn.Module, InputLoader]:
    def load_pixels(index: int) -> Pixels:
        return FoodCnn.preprocess_photos([examples[index].path.read_bytes()])[0]

    def load_inputs(indices: NDArray[np.intp]) -> Tensor:
        with ThreadPoolExecutor() as executor:
            return torch.from_numpy(np.stack(list(executor.map(load_pixels, indices.tolist()))))

    return FoodCnn(), load_inputs


def _resolve_base_model(settings: Settings) -> ModelReference:
    """Return the base model, with an absolute path if it is local. It is validated before hours of training."""
    base = get_base_model(ModelReference.from_settings(settings))
    with translate_load_errors(base.model):
        if not is_siglip(*base):
            raise ValueError("only SigLIP models can be served")
    return ModelReference(str(base.path.resolve()), base.revision) if base.is_local else base


def _write_tensors(path: Path, tensors: Mapping[str, Tensor], metadata_json: str) -> None:
    cpu_tensors = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
    write_atomically(path, save(cpu_tensors, {METADATA_KEY: metadata_json}))
    path.chmod(0o644)  # a server in a container runs as another user
