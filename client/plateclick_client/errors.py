"""The exceptions that the client raises."""

from plateclick_client.schemas.errors import ProblemDocument


class PlateClickError(Exception):
    """The base class of the client's exceptions."""


class ApiError(PlateClickError):
    """The server returned an error. `problem` is its RFC 9457 document, whose `errors` name the invalid fields."""

    def __init__(self, problem: ProblemDocument) -> None:
        super().__init__(problem)
        self.problem = problem
        self.status = problem.status

    def __str__(self) -> str:
        return self.problem.detail


class Unreachable(PlateClickError):
    """There was no response, or the response did not come from PlateClick."""
