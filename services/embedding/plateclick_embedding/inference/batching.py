"""Device selection, and batched execution of a network on the CPU or an accelerator."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from plateclick_embedding.inference.types import Vectors

logger = logging.getLogger(__name__)

THREAD_COUNT = torch.get_num_threads()
GPU_BATCH_SIZE = 64

InputArrays = Sequence[NDArray[np.generic]]
"""One array for each input, all of the same shape and type."""


def select_device(name: str) -> torch.device:
    """Return the device called `name`. "auto" selects the accelerator if there is one, and otherwise the CPU."""
    if name != "auto":
        return torch.device(name)
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def split_into_batches[Item](items: Sequence[Item], batch_size: int) -> list[Sequence[Item]]:
    return [items[start : start + batch_size] for start in range(0, len(items), batch_size)]


class BatchRunner[Input]:
    """Runs `network` on the arrays that `preprocess` computes from the inputs.

    Each call starts its own threads. They inherit the caller's priority, and a high-priority call never waits for
    the threads of another call.
    """

    def __init__(
        self,
        preprocess: Callable[[Sequence[Input]], InputArrays],
        network: Callable[[Tensor], Tensor],
        device: torch.device,
        cpu_batch_size: int,
    ) -> None:
        self._preprocess = preprocess
        self._network = network
        self._device = device
        self._batch_size = cpu_batch_size if device.type == "cpu" else GPU_BATCH_SIZE

    def __call__(self, inputs: Sequence[Input]) -> Vectors:
        with ThreadPoolExecutor(THREAD_COUNT, "encoder", torch.set_num_threads, (1,)) as executor:
            run = self._run_on_cpu if self._device.type == "cpu" else self._run_with_prefetch
            return torch.cat(run(inputs, executor)).cpu().numpy()

    def _run_on_cpu(self, inputs: Sequence[Input], executor: ThreadPoolExecutor) -> list[Tensor]:
        """Give each thread whole batches. Intra-op threads would busy-wait whenever one was preempted."""
        batches = split_into_batches(inputs, self._batch_size)
        return list(executor.map(lambda batch: self._run_batch(self._preprocess(batch)), batches))

    def _run_with_prefetch(self, inputs: Sequence[Input], executor: ThreadPoolExecutor) -> list[Tensor]:
        """Run batches on the device while the threads preprocess the next inputs."""
        arrays = chain.from_iterable(executor.map(self._preprocess, split_into_batches(inputs, 1)))
        outputs = []
        while batch := list(islice(arrays, self._batch_size)):
            outputs.append(self._run_batch(batch))
        return outputs

    def _run_batch(self, batch: InputArrays) -> Tensor:
        """Run one batch. If the device runs out of memory, halve this batch and all later ones."""
        try:
            with torch.inference_mode():
                return self._network(torch.from_numpy(np.stack(batch)).to(self._device)).float()
        except torch.OutOfMemoryError:
            if len(batch) == 1:
                raise
        # The retry is outside the handler, whose traceback would keep the failed attempt's tensors alive.
        half_size = (len(batch) + 1) // 2
        if half_size < self._batch_size:
            self._batch_size = half_size
            logger.warning("Device %s ran out of memory. Reduced batch_size to %d.", self._device, half_size)
        return torch.cat([self._run_batch(batch[:half_size]), self._run_batch(batch[half_size:])])
