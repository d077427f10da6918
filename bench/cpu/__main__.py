"""Measures gbt on the CPU beside XGBoost and LightGBM, and prints the documentation's tables.

It needs the packages of requirements.txt, a build with the tests, mpirun and GNU time.
"""

import argparse
import os
import tempfile
import warnings
from inspect import getdoc
from pathlib import Path

import lightgbm
import xgboost

import large
import serving
import training
from engines import Setup, execute

SECTIONS = {
    section.__name__: section
    for section in (
        *(training.workloads, training.shapes, training.options),
        *(training.scaling, training.memory, large.large, training.floor),
        *(serving.latency, serving.shap, serving.files),
    )
}


def main() -> None:
    parser = argparse.ArgumentParser("bench/cpu", description=__doc__)
    add = parser.add_argument
    add("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; by default all")
    add("--build", type=Path, default=Path("build"), help="CMake's folder")
    add("--folder", type=Path, help="keeps the data, about 8 GB, for later runs")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)))
    add("--repeat", type=int, default=2, help="runs of each training, of which the best counts")
    add("--scale", type=float, default=1, help="multiplies the numbers of rows")
    add("--seed", type=int, default=1)
    given = vars(parser.parse_args())
    names = given.pop("sections") or list(SECTIONS)
    if unknown := set(names) - set(SECTIONS):
        parser.error(f"there is no section {unknown.pop()}")
    execute("cmake", "--build", given["build"], "--target", "gbt", "gbt-latency", "gbt-floor")
    warnings.filterwarnings("ignore", module="xgboost")
    with tempfile.TemporaryDirectory() as scratch:
        given["folder"] = given["folder"] or Path(scratch)
        setup = Setup(**given)
        setup.folder.mkdir(parents=True, exist_ok=True)
        print(f"XGBoost {xgboost.__version__}, LightGBM {lightgbm.__version__}, {setup}")
        for name in names:
            print(f"\n## {name}\n\n{getdoc(SECTIONS[name])}\n")
            for number, row in enumerate(SECTIONS[name](setup)):
                rule = "" if number else "\n" + "|---" * len(row) + "|"
                print(f"| {' | '.join(row)} |{rule}", flush=True)


main()
