"""The `plateclick scheduler` command."""

from plateclick.commands.options import load_settings
lazy from plateclick.runtime.workers import run_scheduler


def start_scheduler() -> None:
    """Run the Celery scheduler, which makes the workers poll for due or interrupted work."""
    run_scheduler(load_settings())
