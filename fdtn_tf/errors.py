"""The one exception for mistakes that a user can mend."""

from collections.abc import Iterable


class FdtnError(ValueError):
    """Bad input. The command line prints the message alone, with no traceback."""


def mismatch(subject: str, expected: object, received: object) -> FdtnError:
    """The error "subject: expected ..., received ...", for the caller to raise."""
    return FdtnError(f"{subject}: expected {expected}, received {received}.")


def check_name(subject: str, name: object, valid: Iterable[str]) -> None:
    """Refuses a `name` that is not among `valid`, with a message that lists those."""
    if name not in (names := list(valid)):
        raise mismatch(f"Unknown {subject}", "one of " + ", ".join(names), repr(name))


def check_version(subject: object, version: object, newest: int) -> None:
    """Refuses a stored format version that is not a whole number from 1 to `newest`."""
    if not isinstance(version, int) or not 1 <= version <= newest:
        expected = f"format version {newest} or older (a newer one needs a newer fdtn-tf)"
        raise mismatch(str(subject), expected, version)
