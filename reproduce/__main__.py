"""Trains and scores the experiments of both papers, and writes their tables and figures.

Run it again to resume. Experiments whose data is not given are left out.
"""

import argparse
import dataclasses
import fnmatch
import sys
from pathlib import Path

from fdtn_tf import FdtnError
from reproduce import figures, tables
from reproduce.plan import Data, experiments


def main() -> None:
    parser = argparse.ArgumentParser("python -m reproduce", description=__doc__)
    for field in dataclasses.fields(Data):
        parser.add_argument(f"--{field.name}", default="", help=field.metadata["help"])
    parser.add_argument("--runs", type=Path, default="runs/reproduce", help="For the run folders.")
    parser.add_argument("--output", type=Path, help="For tables and figures. Default: --runs.")
    parser.add_argument("--only", nargs="*", default=["*"], help="Patterns, such as 'morse*'.")
    parser.add_argument("--train_steps", type=int, help="Shorten every run, as a trial.")
    given = parser.parse_args()
    data = Data.pick(vars(given))
    plan = experiments(data, given.runs)
    for experiment in plan:
        if any(fnmatch.fnmatch(experiment.folder.name, pattern) for pattern in given.only):
            experiment.train(given.train_steps)
            experiment.score()
    results = {each.folder.name: result for each in plan if (result := each.result())}
    output = given.output or given.runs
    tables.write(results, output)
    figures.write({name: given.runs / name for name in results}, data, output)
    print(f"{len(results)} of {len(plan)} experiments are in {output / 'tables.md'}")


if __name__ == "__main__":
    try:
        main()
    except FdtnError as error:
        sys.exit(f"error: {error}")
