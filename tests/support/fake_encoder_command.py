"""The `plateclick` command with the fake encoder."""

from plateclick.main import main
from plateclick.runtime import services
from tests.support.fake_encoder import FakeEncoder

services.load_encoder = lambda _: FakeEncoder()
if __name__ == "__main__":  # the worker processes of a large import also import this module
    main()
