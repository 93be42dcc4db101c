"""A real S3-compatible store on loopback."""

import os
import socket
import subprocess
from contextlib import contextmanager, suppress

import httpx

from tests.support.executables import require_executable
from tests.support.server import wait_until


@contextmanager
def run_s3_server(directory):
    """Yield the MinIO process, and the settings that store photos in it."""
    minio = require_executable("minio", "conda-forge has `minio-server`")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"127.0.0.1:{listener.getsockname()[1]}"
    (directory / "pictures").mkdir(parents=True)
    env = {
        **os.environ,
        "MINIO_ROOT_USER": "tester",
        "MINIO_ROOT_PASSWORD": "tester-password",
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
    }
    process = subprocess.Popen([minio, "server", "--quiet", "--address", address, directory], env=env)

    def is_ready():
        with suppress(httpx.TransportError):
            return httpx.get(f"http://{address}/minio/health/cluster", trust_env=False).is_success

    try:
        wait_until(is_ready)
        yield (
            process,
            {
                "photos_url": "s3://pictures/plateclick",
                "AWS_ENDPOINT": f"http://{address}",
                "AWS_ALLOW_HTTP": "true",
                "AWS_ACCESS_KEY_ID": "tester",
                "AWS_SECRET_ACCESS_KEY": "tester-password",
            },
        )
    finally:
        process.kill()
        process.wait()
