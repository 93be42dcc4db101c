"""Model references, and the files in the directories that `plateclick encoder train` and `fetch` write."""

from enum import StrEnum
from hashlib import file_digest
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import BaseModel
lazy from safetensors import SafetensorError, safe_open

from plateclick_common.files import DEFAULT_MODE, open_atomically
from plateclick_common.settings import REVISION_FILE, Settings
lazy from plateclick_common.errors import ConfigurationError

WEIGHTS_FILE = "trained.safetensors"
BASE_MODEL_DIRECTORY = "base"
METADATA_KEY = "plateclick"


class Backbone(StrEnum):
    HEAD = "head"
    ALEXNET = "alexnet"


class ModelReference(NamedTuple):
    """A model's name on the Hugging Face Hub or its directory, and its revision."""

    model: str
    revision: str

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        return cls(settings.encoder_model, settings.revision)

    @property
    def path(self) -> Path:
        return Path(self.model)

    @property
    def is_local(self) -> bool:
        return self.path.is_dir()

    @property
    def is_trained(self) -> bool:
        return (self.path / WEIGHTS_FILE).is_file()


class ModelMetadata(BaseModel):
    """The description of a trained network, stored as JSON in the metadata of its weights file."""

    backbone: Backbone
    base: ModelReference
    """The SigLIP model that embeds texts, classifies photos as food, and computes a head's input."""
    classes: list[str]
    photos: list[str]
    """The digests of the training photos."""


def read_metadata_json(path: Path) -> str:
    """Return the JSON that training stored in the safetensors file at `path`."""
    try:
        with safe_open(path, "numpy") as file:
            return str((file.metadata() or {})[METADATA_KEY])
    except (SafetensorError, KeyError) as error:
        raise ConfigurationError(
            f"{path} is damaged, or was not written by `plateclick encoder train` ({error})."
        ) from error


def find_model_metadata(reference: ModelReference) -> ModelMetadata | None:
    """Return the metadata of a trained model, or None for any other model."""
    if not reference.is_trained:
        return None
    return ModelMetadata.model_validate_json(read_metadata_json(reference.path / WEIGHTS_FILE))


def get_base_model(reference: ModelReference) -> ModelReference:
    """Return a trained model's SigLIP model, preferring the copy in its directory. Any other model is its own base."""
    metadata = find_model_metadata(reference)
    if metadata is None:
        return reference
    local_copy = ModelReference(str(reference.path / BASE_MODEL_DIRECTORY), metadata.base.revision)
    return local_copy if local_copy.is_local else metadata.base


def compute_revision(directory: Path) -> str:
    """Return the revision of the trained model in `directory`, which is a hash of its weights."""
    with (directory / WEIGHTS_FILE).open("rb") as file:
        return file_digest(file, "sha256").hexdigest()[:16]


def write_revision(directory: Path, revision: str) -> None:
    """Write the file from which `Settings` reads the revision, so that new weights invalidate stored vectors."""
    with open_atomically(directory / REVISION_FILE, DEFAULT_MODE) as file:
        file.write(f"{revision}\n".encode())
