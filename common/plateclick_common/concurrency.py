"""Thread priority, child process lifetime and offloading work to threads."""

import asyncio
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from threading import Thread

BACKGROUND_NICENESS = 10


def lower_thread_priority() -> None:
    """Lower the priority of this thread and of those that it starts. Only Linux has per-thread priorities."""
    if sys.platform == "linux":
        os.nice(BACKGROUND_NICENESS)


def exit_with_parent() -> None:
    """Make this child process ignore SIGINT, and exit when its parent does, even if the parent is killed."""

    def wait_for_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=wait_for_parent, daemon=True).start()


async def yield_to_event_loop() -> None:
    """Let concurrent requests reach this point, so that they run the next step while it is in the CPU cache."""
    await asyncio.sleep(0)


async def run_in_thread_if[Result, *Arguments](
    is_slow: bool, function: Callable[[*Arguments], Result], *arguments: *Arguments
) -> Result:
    """Call `function` in a thread if `is_slow`, and otherwise inline.

    On a busy machine a thread switch takes longer than a call of about a millisecond.
    """
    return await asyncio.to_thread(function, *arguments) if is_slow else function(*arguments)
