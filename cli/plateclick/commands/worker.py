"""The `plateclick worker` command."""

from plateclick.commands.options import load_settings
lazy from plateclick.runtime.workers import run_worker


def start_worker() -> None:
    """Run a Celery worker, which downloads photos, embeds recipes and trains models."""
    run_worker(load_settings())
