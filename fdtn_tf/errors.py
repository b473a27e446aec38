"""The one exception for mistakes that a user can mend."""

from collections.abc import Iterable


class FdtnError(ValueError):
    """Bad input. The command line prints the message alone, with no traceback."""


def mismatch(subject: str, expected: object, received: object) -> FdtnError:
    return FdtnError(f"{subject}: expected {expected}, received {received}.")


def check_name(subject: str, name: object, valid: Iterable[str]) -> None:
    if name not in (names := list(valid)):
        raise mismatch(f"Unknown {subject}", "one of " + ", ".join(names), repr(name))


def check_version(subject: object, version: object, newest: int) -> None:
    if not isinstance(version, int) or not 1 <= version <= newest:
        expected = f"format version {newest} or older (a newer one needs a newer fdtn-tf)"
        raise mismatch(str(subject), expected, version)
