"""What the commands share: absl flags from settings, and parsing."""

import dataclasses
import shlex
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from absl import flags

from fdtn_tf import files
from fdtn_tf.config import Settings
from fdtn_tf.errors import FdtnError, mismatch

_PARSERS = {
    bool: flags.DEFINE_bool,
    int: flags.DEFINE_integer,
    float: flags.DEFINE_float,
    str: flags.DEFINE_string,
}


def define_settings(
    values: flags.FlagValues, group: type[Settings], module: str, only: Sequence[str] = ()
) -> None:
    """One flag per field of `group`, or per field named in `only`."""
    for field in dataclasses.fields(group):
        if field.name not in values and field.name in (only or group.names()):
            text = field.metadata["help"]
            if "choices" in field.metadata:
                text += f" One of: {', '.join(field.metadata['choices'])}."
            define: Any = _PARSERS[type(field.default)]
            define(field.name, field.default, text, flag_values=values, module_name=module)


def given(values: flags.FlagValues, names: Iterable[str]) -> dict[str, Any]:
    """Those of the flags that the user has set."""
    return {name: values[name].value for name in names if values[name].present}


def parse(values: flags.FlagValues, arguments: Sequence[str], names: Sequence[str]) -> list[str]:
    """Parses `arguments` into `values`, and returns the positional ones, called `names`."""
    values.set_gnu_getopt()
    _, *positionals = values(["fdtn", *expand(arguments)])
    if len(positionals) != len(names):
        expected = " ".join([*names, "and flags"]) if names else "flags only"
        raise mismatch("Arguments", expected, shlex.join(positionals) or "flags only")
    return positionals


def expand(arguments: Iterable[str], inside: tuple[Path, ...] = ()) -> Iterator[str]:
    """Replaces each flagfile by its lines. absl's own reader trips on a byte order mark."""
    rest = iter(arguments)
    for argument in rest:
        name, _, value = argument.partition("=")
        if name not in ("--flagfile", "-flagfile"):
            yield argument
            continue
        file = files.user_path(value or next(rest, "")).resolve()
        if file in inside:
            raise FdtnError(f"The flagfile {file} includes itself.")
        flagged = [line for line in files.read_lines(file) if not line.startswith(("#", "//"))]
        yield from expand(flagged, (*inside, file))
