"""The food classifier's captions and margin. The cache imports their version, so this module does not import torch."""

import tomllib
from hashlib import sha256
from pathlib import Path

_CONFIG = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))

FOOD_CAPTIONS: list[str] = _CONFIG["food"]
OTHER_CAPTIONS: list[str] = _CONFIG["other"]
MIN_FOOD_MARGIN: float = _CONFIG["margin"]
CAPTIONS_VERSION = sha256(repr(_CONFIG).encode()).hexdigest()[:8]
"""Part of the cache key of a label, so that a change to the captions or the margin invalidates the cached labels."""
