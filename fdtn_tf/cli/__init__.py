"""The `fdtn` command. Flags are parsed before anything heavy is imported."""

import importlib
import signal
import sys
from collections.abc import Sequence

from absl import flags

from fdtn_tf.cli import plugins, signals
from fdtn_tf.cli.parsing import parse
from fdtn_tf.errors import FdtnError, check_name

COMMANDS = {
    "predict": "Write the frames that follow a video",
    "retime": "Fill a video's lost frames, or change its rate",
    "train": "Train a model",
    "evaluate": "Score a model on a data set",
    "export": "Write a SavedModel or a TFLite file",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command and returns the exit status."""
    name, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if name in ("--help", "-h"):
        rows = "".join(f"  {command:10}{text}\n" for command, text in COMMANDS.items())
        usage = "usage: fdtn COMMAND [flags]\n       fdtn --version"
        print(f"{usage}\n\n{rows}\n`fdtn COMMAND --help` lists its flags.")
        return 0
    if name == "--version":
        from importlib import metadata  # Deferred so that `--help` is instant.

        print(f"fdtn {metadata.version('fdtn-tf')}")
        return 0
    try:
        check_name("command", name, COMMANDS)
        command = importlib.import_module(f"fdtn_tf.cli.{name}")
        values = flags.FlagValues()
        plugins.load(values, rest, command.__name__)
        command.define(values)
        if {"--help", "-h"} & set(rest):
            own_help = getattr(command, "help_text", None)
            listing = own_help(values, rest) if own_help else values.module_help(command)
            print(f"{command.__doc__}\n{listing}")
        else:
            with signals.handled_by(signals.interrupt):
                command.run(values, *parse(values, rest, command.POSITIONALS))
    except (FdtnError, flags.Error, OSError, UnicodeEncodeError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt as interruption:
        print("interrupted", file=sys.stderr)
        return 128 + (interruption.args or [signal.SIGINT])[0]  # As a shell reports a signal.
    return 0
