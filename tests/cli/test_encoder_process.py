"""The child process that runs the embedding service under `plateclick serve`."""

import asyncio
import multiprocessing
import os
import signal

import pytest

from plateclick.runtime.encoder_process import open_encoder_transport
from plateclick_common.clients.embedding import EmbeddingClient
from plateclick_common.errors import ServiceUnavailableError
from plateclick_common.messages.embedding import EmbeddingRequest
from plateclick_common.settings import Settings
from tests.support.fake_encoder import CrashingEncoder


def test_encoder_process_starts_on_demand_and_restarts_after_a_crash(tmp_path):
    settings = Settings(cache_dir=tmp_path)
    initial_children = set(multiprocessing.active_children())

    def get_new_children():
        return set(multiprocessing.active_children()) - initial_children

    async def run_scenario():
        async with open_encoder_transport(settings, CrashingEncoder) as transport:

            async def embed_text(text):
                request = EmbeddingRequest(encoder=settings.encoder, texts=[text])
                return (await EmbeddingClient(transport).embed(request, timeout_seconds=60)).texts

            assert not get_new_children()
            expected_vectors = await embed_text("soup")
            os.kill(get_new_children().pop().pid, signal.SIGKILL)
            with pytest.raises(ServiceUnavailableError):
                await embed_text(CrashingEncoder.FATAL)
            assert await embed_text("soup.") == expected_vectors
        assert not get_new_children()

    asyncio.run(run_scenario())
