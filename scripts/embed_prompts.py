"""Regenerates the learner's prompts.npz from its prompts.toml, with the encoder that the settings name."""

import tomllib

import numpy as np

from plateclick_common.files import DEFAULT_MODE, open_atomically
from plateclick_common.messages.embedding import VECTOR_DTYPE
from plateclick_common.settings import Settings
from plateclick_common.vectors import l2_normalize
from plateclick_embedding.models.loading import load_encoder
from plateclick_learner.algorithms.features.prompts import PROMPT_VECTORS_PATH


def main() -> None:
    settings = Settings()
    encoder = load_encoder(settings)
    prompts_toml = PROMPT_VECTORS_PATH.with_suffix(".toml").read_text(encoding="utf-8")
    phrases_by_group = tomllib.loads(prompts_toml)
    template = phrases_by_group.pop("template")
    vectors_by_group = {
        group: l2_normalize(encoder.embed_texts([template.format(phrase) for phrase in phrases])).astype(VECTOR_DTYPE)
        for group, phrases in phrases_by_group.items()
    }
    with open_atomically(PROMPT_VECTORS_PATH, DEFAULT_MODE) as file:
        np.savez(file, encoder=settings.encoder, source=prompts_toml.encode(), **vectors_by_group)


if __name__ == "__main__":
    main()
