"""Downloads a model, or copies its files into a directory for a host without internet access."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import snapshot_download

from plateclick_common.errors import CommandError
from plateclick_embedding.models.loading import summarize_error
from plateclick_embedding.models.reference import (
    BASE_MODEL_DIRECTORY,
    WEIGHTS_FILE,
    ModelReference,
    compute_revision,
    get_base_model,
    write_revision,
)

MODEL_FILE_PATTERNS = ["*.json", "*.safetensors"]


def export_model(reference: ModelReference, output_directory: Path) -> None:
    """Create `output_directory` atomically, with every file that the model needs."""
    if output_directory.exists() and any(output_directory.iterdir()):
        raise CommandError(f"The directory {output_directory} is not empty. Specify a new or empty directory.")
    output_directory = output_directory.resolve()
    output_directory.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=output_directory.parent, suffix=".part") as temporary_directory:
        staging_directory = Path(temporary_directory, "encoder")
        _copy_model(reference, staging_directory)
        staging_directory.replace(output_directory)


def download_model(reference: ModelReference) -> Path:
    """Return the model's directory. A Hub model is downloaded to the Hugging Face cache, under its commit hash."""
    if reference.is_local:
        return reference.path
    try:
        return Path(snapshot_download(reference.model, revision=reference.revision, allow_patterns=MODEL_FILE_PATTERNS))
    except Exception as error:
        raise CommandError(
            f"The model {reference.model!r} could not be downloaded ({summarize_error(error)}). "
            "Check PLATECLICK_ENCODER_MODEL and the connection to huggingface.co."
        ) from error


def _copy_model(reference: ModelReference, output_directory: Path) -> None:
    output_directory.mkdir()
    if reference.is_trained:
        _copy_model(get_base_model(reference), output_directory / BASE_MODEL_DIRECTORY)
        shutil.copyfile(reference.path / WEIGHTS_FILE, output_directory / WEIGHTS_FILE)
        write_revision(output_directory, compute_revision(output_directory))
        return
    source_directory = download_model(reference)
    if not any(source_directory.glob("*.safetensors")):
        raise CommandError(f"The model {reference.model!r} has no safetensors weights, the only supported format.")
    for pattern in MODEL_FILE_PATTERNS:
        for path in source_directory.glob(pattern):
            shutil.copyfile(path, output_directory / path.name)
    write_revision(output_directory, reference.revision if reference.is_local else source_directory.name)
