"""TypeScript types that are generated from the OpenAPI document."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

NODE_MODULES = Path(sys.prefix, "typescript", "node_modules")


def test_generated_types_accept_valid_calls_and_reject_invalid_ones(server, tmp_path):
    if not NODE_MODULES.exists():
        pytest.skip("This test needs openapi-typescript: `make programs`.")
    (tmp_path / "node_modules").symlink_to(NODE_MODULES)
    (tmp_path / "openapi.json").write_bytes(server.api.get("/openapi.json").content)
    shutil.copy(Path(__file__).with_name("usage.ts"), tmp_path)
    for command in (
        "openapi-typescript openapi.json --default-non-nullable=false --output plateclick.d.ts",
        "tsc --strict --noEmit --target es2022 --module preserve usage.ts",
    ):
        executable, *arguments = command.split()
        result = subprocess.run(
            [NODE_MODULES / ".bin" / executable, *arguments], cwd=tmp_path, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stdout + result.stderr
