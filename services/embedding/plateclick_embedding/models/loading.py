"""Loads the encoder that the settings name.

Modules that need torch are imported lazily, since that takes seconds and a server with nothing to embed can skip it.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from plateclick_common.errors import ConfigurationError
from plateclick_common.settings import Settings
from plateclick_embedding.models.encoder import Encoder, PhotoEncoder
from plateclick_embedding.models.reference import ModelReference, compute_revision, find_model_metadata, get_base_model
lazy from plateclick_embedding.inference.batching import select_device
lazy from plateclick_embedding.inference.image_model import ImageModelEncoder
lazy from plateclick_embedding.inference.siglip import SiglipEncoder, is_siglip
lazy from plateclick_embedding.models.trained import load_trained_encoder

logger = logging.getLogger(__name__)


def load_encoder(settings: Settings) -> Encoder:
    logger.info("Loading the encoder %s. A model from the hub is downloaded on first use.", settings.encoder_model)
    reference = ModelReference.from_settings(settings)
    device = select_device(settings.encoder_device)
    if reference.is_trained and (actual_revision := compute_revision(reference.path)) != reference.revision:
        raise ConfigurationError(
            f"The encoder in {reference.model!r} has the revision {actual_revision}, but {reference.revision} was "
            "expected. If it was retrained, restart the server. Otherwise set "
            f"PLATECLICK_ENCODER_REVISION={actual_revision} for every service."
        )
    with translate_load_errors(reference.model):
        metadata = find_model_metadata(reference)
        siglip = SiglipEncoder(*get_base_model(reference), device)
        encoder = load_trained_encoder(reference.path, metadata.backbone, siglip) if metadata else siglip
    logger.info("The encoder runs on %s, in %s.", device, siglip.precision)
    return encoder


def load_photo_encoder(settings: Settings) -> PhotoEncoder:
    """Like `load_encoder`, but also accepts an image-only model, which can be evaluated but not served."""
    reference = ModelReference.from_settings(settings)
    with translate_load_errors(reference.model):
        if not (reference.is_trained or is_siglip(*reference)):
            return ImageModelEncoder(*reference, select_device(settings.encoder_device))
    return load_encoder(settings)


@contextmanager
def translate_load_errors(model: str) -> Iterator[None]:
    """Convert any exception into a ConfigurationError that names `model` and the remedies."""
    try:
        yield
    except Exception as error:
        raise ConfigurationError(
            f"The encoder {model!r} could not be loaded ({summarize_error(error)}). Check the name and the connection "
            "to huggingface.co, or run `plateclick encoder fetch DIRECTORY` on a machine with internet access, copy "
            "that directory to this host and start the server with PLATECLICK_ENCODER_MODEL=DIRECTORY."
        ) from error


def summarize_error(error: Exception) -> str:
    """Return the first line of the message of `error`, or its class name if it has no message."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
