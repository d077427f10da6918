"""The performance page's tables on training. A section yields its heading, and then its rows."""

import json
import pickle
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any, TypeAlias

import engines
from data import Shape
from engines import Job, Keys, Setup, run_gbt, run_lightgbm, run_xgboost

Table: TypeAlias = Iterator[list[str]]

DENSE = Job(Shape(1_000_000, 28), 100)
REGRESSION = Job(Shape(400_000, 90, "regression"), 100)
WIDE = Job(Shape(50_000, 1000), 40, 6)
CATEGORICAL = Job(Shape(1_000_000, 12, kind="categorical", missing=0.05), 100)
SPARSE = Job(Shape(100_000, 5000, kind="sparse"), 30, 6)
WORKLOADS = [
    DENSE,
    replace(DENSE, leaves=255),
    REGRESSION,
    WIDE,
    Job(Shape(300_000, 54, "classes", "one-hot", classes=7), 30),
    CATEGORICAL,
    SPARSE,
    Job(Shape(200_000, 136, "ranking", held_out=0.5), 60, 6),
    Job(Shape(5000, 20, "regression", held_out=10), 500, 6),
]
SHAPES = [
    Job(Shape(1000, 10, held_out=10), 200, 4),
    Job(Shape(10_000_000, 3, held_out=0.05), 10, 6),
    Job(Shape(1000, 20_000, held_out=0.5), 3, 4),
    Job(Shape(300_000, 28), 200, 3),
    Job(Shape(200_000, 10, "regression"), 5, 16),
    Job(Shape(50_000, 20, "classes", classes=100), 4, 6),
    Job(Shape(200_000, 60, missing=0.8), 30),
    Job(Shape(400_000, 6, kind="categorical", levels=20_000), 10),
]
OPTIONS: list[Keys] = [
    {},
    {"grow_policy": "lossguide", "max_leaves": 255, "max_depth": 0},
    {"max_depth": 14},
    {"max_bin": 4096},
    {"subsample": 0.5},
    {"subsample": 0.2, "sampling_method": "gradient_based"},
    {"colsample_bytree": 0.25},
    {"colsample_bylevel": 0.25},
    {"colsample_bynode": 0.25},
    {"monotone_constraints": "(1,-1,1)"},
    {"interaction_constraints": "[[0,1,2,3],[4,5,6,7]]"},
    {"num_parallel_tree": 3, "subsample": 0.6, "colsample_bynode": 0.6},
    {"booster": "dart", "rate_drop": 0.1},
]


def times(*ratios: float) -> list[str]:
    return [f"{ratio:.1f}×" for ratio in ratios]  # noqa: RUF001


def seconds(*values: float) -> list[str]:
    return [f"{value:.3f}" if value < 1 else f"{value:.2f}" for value in values]


def compare(setup: Setup, jobs: list[Job]) -> Table:
    speedups = ["train", "predict", "read", "train, AVX2", "predict, AVX2"]
    yield ["data", "rounds, depth", "gbt", "XGBoost", "LightGBM", *speedups, "loss"]
    rows = []
    for job in jobs:
        data = setup.data(job.shape)
        entrants = [partial(run, setup, job, data) for run in (run_xgboost, run_lightgbm, run_gbt)]
        entrants += [partial(run_gbt, setup, replace(job, extra={"cpu_level": "avx2"}), data)]
        xgb, lgb, own, avx2 = engines.race(setup, *entrants)
        train, predict = min(xgb.train, lgb.train), min(xgb.predict, lgb.predict)
        read = engines.peer_read(setup, data) / engines.gbt_read(setup, job, data)
        ratios = [train / own.train, predict / own.predict, read]
        rows.append([*ratios, train / avx2.train, predict / avx2.predict])
        measured = seconds(own.train, xgb.train, lgb.train) + times(*rows[-1])
        yield [str(data.shape), job.size(), *measured, f"{own.loss / xgb.loss:.3f}"]
    means = map(geometric_mean, zip(*rows, strict=True))
    yield ["geometric mean", "", "", "", "", *times(*means), ""]


def workloads(setup: Setup) -> Table:
    """Seconds to train, the faster peer's time over gbt's, and gbt's loss over XGBoost's."""
    return compare(setup, WORKLOADS)


def shapes(setup: Setup) -> Table:
    """As for the workloads, on more extreme shapes."""
    return compare(setup, SHAPES)


def options(setup: Setup) -> Table:
    """Seconds for 20 rounds at depth 8."""
    data = setup.data(Shape(300_000, 28))
    yield [f"option, on {data.shape}", "gbt", "XGBoost", "ratio", "loss"]
    for extra in OPTIONS:
        job = Job(data.shape, 20, extra=extra)
        own, xgb = engines.race(
            setup, *(partial(run, setup, job, data) for run in (run_gbt, run_xgboost))
        )
        name = " ".join(f"{key}={value}" for key, value in extra.items())
        measured = seconds(own.train, xgb.train) + times(xgb.train / own.train)
        yield [f"`{name}`" if name else "none", *measured, f"{own.loss / xgb.loss:.3f}"]


def scaling(setup: Setup) -> Table:
    """Seconds for the whole command. The serial fraction is Amdahl's, from one thread and all."""
    count = setup.threads
    yield ["data", "rounds, depth", "1 thread", f"{count} threads", "serial", f"{count} MPI ranks"]
    alone = replace(setup, threads=1)
    mpirun = ["mpirun", "-n", count]
    for job in (DENSE, WIDE, SPARSE):
        data = setup.data(job.shape)
        one, team, ranks = (
            min(engines.gbt_train(how, job, data, launcher)["wall"] for _ in range(setup.repeat))
            for how, launcher in ((alone, []), (setup, []), (alone, mpirun))
        )
        serial = f"{(count * team / one - 1) / (count - 1):.0%}" if count > 1 else ""
        yield [str(data.shape), job.size(), *seconds(one, team), serial, *seconds(ranks)]


def memory(setup: Setup) -> Table:
    """Peak resident MB in 5 rounds. The peers' includes Python and the arrays that they get."""
    yield ["data", "text", "gbt", "XGBoost", "LightGBM", "Python and arrays"]
    peak, order = setup.folder / "peak.txt", setup.folder / "order.pickle"
    measure = ["time", "-f", "%M", "-o", peak]
    for job in (replace(job, rounds=5) for job in (DENSE, WIDE, SPARSE)):
        data = setup.data(job.shape)
        engines.gbt_train(setup, job, data, measure)
        sizes = [data.train.path.stat().st_size, 1024 * int(peak.read_text())]
        for fit in (engines.fit_xgboost, engines.fit_lightgbm, None):
            order.write_bytes(pickle.dumps((fit, setup, job, data.path)))
            engines.execute(*measure, sys.executable, Path(__file__).with_name("alone.py"), order)
            sizes.append(1024 * int(peak.read_text()))
        yield [str(data.shape), *(f"{size / 1e6:,.0f}" for size in sizes)]


def visited_rows(tree: dict[str, Any], depth: int, node: int = 0) -> float:
    """Of the smaller child of each split that has histograms below it; a row's hessian is 1."""
    children = tree["left_children"][node], tree["right_children"][node]
    if children[0] < 0 or depth == 1:
        return 0
    smaller: float = min(tree["sum_hessian"][child] for child in children)
    return smaller + sum(visited_rows(tree, depth - 1, child) for child in children)


def floor(setup: Setup) -> Table:
    """Seconds beside floors: a histogram add in the first-level cache for each cell that is
    visited, and one copy of the text out of the page cache, each shared evenly among threads."""
    yield ["data", "adds", "boost", "floor", "ratio", "read", "floor", "ratio"]
    for job in (Job(Shape(1_000_000, 28, "regression"), 50), replace(REGRESSION, rounds=50)):
        data = setup.data(job.shape)
        runs = [engines.gbt_train(setup, job, data) for _ in range(setup.repeat)]
        booster = json.loads(setup.model("gbt").read_text())["learner"]["gradient_booster"]
        rows = sum(data.shape.rows + visited_rows(t, job.depth) for t in booster["model"]["trees"])
        adds = rows * data.shape.columns
        add, copy = map(
            float, engines.execute(setup.build / "bench/gbt-floor", data.train.path).split()
        )
        row = [str(data.shape), f"{adds / 1e9:.1f} G"]
        boost, read = min(run["boost"] for run in runs), engines.gbt_read(setup, job, data)
        for taken, least in ((boost, adds * add / setup.threads), (read, copy / setup.threads)):
            row += seconds(taken, least) + times(taken / least)
        yield row
