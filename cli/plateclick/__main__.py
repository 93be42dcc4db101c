"""Entry point of `python -m plateclick`."""

from plateclick.main import main

main()
