"""Creates an image's virtual environment, with the project's dependencies but not the project itself.

usage: python deploy/environment.py app|embedding DIRECTORY
"""

import re
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

PROJECT_ROOT = Path(__file__).resolve().parent.parent
EXCLUDED_PACKAGES = {
    "app": {"huggingface-hub", "tokenizers", "torch", "torchvision", "transformers"},
    "embedding": set(),
}


def main(image: str, venv_directory: str) -> None:
    dependencies = tomllib.loads((PROJECT_ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    requirements = [line for line in dependencies if re.split(r"[^\w-]", line)[0] not in EXCLUDED_PACKAGES[image]]
    if not Path(venv_directory).exists():
        venv.create(venv_directory, with_pip=True, symlinks=True)
    constraints_path = PROJECT_ROOT / "constraints.txt"
    subprocess.run(
        [f"{venv_directory}/bin/pip", "install", "--constraint", constraints_path, *requirements], check=True
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
