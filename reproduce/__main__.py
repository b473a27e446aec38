"""Trains and scores the experiments of both papers, and writes their tables and figures.

Run it again to resume. Experiments whose data is not given are left out. Those that are not run
keep the rows that they have in the output folder's results.json.
"""

import argparse
import dataclasses
import fnmatch
import sys
from pathlib import Path

from fdtn_tf import FdtnError
from reproduce import figures, tables
from reproduce.plan import Data, experiments
from reproduce.results import Results


def main() -> None:
    given = _parser().parse_args()
    data, output = Data.pick(vars(given)), given.output or given.runs
    plan, results = experiments(data, given.runs), Results.read(output)
    for experiment in plan:
        is_chosen = any(fnmatch.fnmatch(experiment.name, pattern) for pattern in given.only)
        if is_chosen and not (given.missing and results.has(experiment)):
            for needed in (*experiment.needs, experiment):
                needed.train(given.train_steps)
                needed.score()
    finished = {each.name: result for each in plan if (result := each.result())}
    for name, result in finished.items():
        results.update(name, result)
    results.write(output)
    tables.write(results, output)
    figures.write({name: given.runs / name for name in finished}, data, output)
    kept = len(results.runs) - len(finished)
    print(f"{output / 'tables.md'} has {len(finished)} runs from {given.runs}, and {kept} earlier.")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m reproduce", description=__doc__)
    for field in dataclasses.fields(Data):
        parser.add_argument(f"--{field.name}", default="", help=field.metadata["help"])
    add = parser.add_argument
    add("--runs", type=Path, default="runs/reproduce", help="For the run folders.")
    add("--output", type=Path, help="For results, tables and figures. Default: --runs.")
    add("--only", nargs="*", default=["*"], help="Patterns, such as 'morse*'. None trains nothing.")
    add("--missing", action="store_true", help="Skip what --output has with the present flags.")
    add("--train_steps", type=int, help="Shorten every run, as a trial.")
    return parser


if __name__ == "__main__":
    try:
        main()
    except FdtnError as error:
        sys.exit(f"error: {error}")
