"""`--plugin`, which imports a user's own module so that it can register models and data sets."""

import importlib
import sys
from collections.abc import Sequence
from pathlib import Path

from absl import flags

from fdtn_tf import files
from fdtn_tf.cli import parsing
from fdtn_tf.cli.quiet import native_logs_hidden
from fdtn_tf.errors import FdtnError, mismatch

HELP = "A .py file or a module that registers your own architectures or data sets."


def load(values: flags.FlagValues, arguments: Sequence[str], module: str) -> None:
    """Adds the flag to `values`, and imports the plugins that `arguments` name.

    This comes before a command defines its own flags, since a plugin's options are among those.
    """
    flags.DEFINE_multi_string("plugin", None, HELP, values, module_name=module)
    values["plugin"].help = f"{HELP} It can be repeated."
    early = flags.FlagValues()
    flags.DEFINE_multi_string("plugin", [], HELP, early)
    early.set_gnu_getopt()
    early(["fdtn", *parsing.expand(arguments)], known_only=True)
    for plugin in early.plugin:
        with native_logs_hidden():
            _import(plugin)


def _import(plugin: str) -> None:
    """A mistake in the plugin's own code keeps its traceback."""
    file = files.user_path(plugin).resolve()
    is_file = file.suffix == ".py"
    folder, name = (file.parent, file.stem) if is_file else (Path.cwd(), plugin)
    missing = mismatch("plugin", "a .py file or a module's name", f"{plugin}, which is missing")
    if not (file.is_file() if is_file else all(map(str.isidentifier, name.split(".")))):
        raise missing
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # At the end, so that no file there hides a library.
    try:
        module = importlib.import_module(name)
    except ModuleNotFoundError as error:
        if f"{name}.".startswith(f"{error.name}."):
            raise missing from error
        raise
    if is_file and Path(getattr(module, "__file__", None) or "").resolve() != file:
        raise FdtnError(f"The plugin {plugin} has the name of another module. Rename the file.")
