"""Trains and predicts with gbt, XGBoost and LightGBM on equal terms, and times each."""

import json
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import lightgbm
import numpy as np
import pyarrow.csv
import xgboost
from sklearn.metrics import log_loss, ndcg_score

from data import QUERY_ROWS, Data, Floats, Shape, obtain

T = TypeVar("T")
Keys: TypeAlias = dict[str, object]
OBJECTIVES = {
    "binary": ("binary:logistic", "binary"),
    "regression": ("reg:squarederror", "l2"),
    "classes": ("multi:softprob", "multiclass"),
    "ranking": ("rank:ndcg", "lambdarank"),
}


@dataclass(frozen=True)
class Setup:
    build: Path
    folder: Path
    threads: int
    repeat: int
    scale: float
    seed: int

    def data(self, shape: Shape) -> Data:
        rows = max(5, round(shape.rows * self.scale / QUERY_ROWS)) * QUERY_ROWS
        return obtain(replace(shape, rows=rows), self.seed, self.folder)

    def model(self, engine: str) -> Path:
        """Where each engine leaves its latest model."""
        return self.folder / f"{engine}.json"


@dataclass(frozen=True)
class Job:
    shape: Shape
    rounds: int
    depth: int = 8
    leaves: int = 0  # if not 0, trees grow best first
    extra: Keys = field(default_factory=dict)  # which LightGBM doesn't get

    def size(self) -> str:
        return f"{self.rounds}, " + (f"{self.leaves} leaves" if self.leaves else f"{self.depth}")

    def keys(self, setup: Setup) -> Keys:
        keys: Keys = {"objective": OBJECTIVES[self.shape.task][0], "max_depth": self.depth}
        keys |= {"eta": 0.1, "max_bin": 256, "nthread": setup.threads}
        if self.shape.classes:
            keys["num_class"] = self.shape.classes
        if self.leaves:
            keys |= {"grow_policy": "lossguide", "max_leaves": self.leaves, "max_depth": 0}
        return keys | self.extra


@dataclass(frozen=True)
class Result:
    train: float
    predict: float
    loss: float


def timed(action: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    value = action()
    return time.perf_counter() - start, value


def least_time(setup: Setup, action: Callable[[], object]) -> float:
    """A step that is short gets more tries."""
    first = timed(action)[0]
    return min([first, *(timed(action)[0] for _ in range(setup.repeat if first < 2 else 0))])


def execute(*words: object) -> str:
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{' '.join(done.args)} failed:\n{done.stderr}")
    return done.stdout


def loss(data: Data, predicted: Floats) -> float:
    y, p = data.test.y, predicted.astype(float)
    if data.shape.task == "regression":
        return float(np.mean((y - p) ** 2) ** 0.5)
    if data.shape.task == "ranking":
        gains = np.exp2(y).reshape(-1, QUERY_ROWS) - 1
        return 1 - float(ndcg_score(gains, p.reshape(gains.shape), k=10))
    if data.shape.classes:
        return float(-np.log(p[np.arange(len(y)), y.astype(int)]).mean())
    return float(log_loss(y, p))


def gbt(
    setup: Setup, command: str, keys: Keys, launcher: Sequence[object] = ()
) -> dict[str, float]:
    """The seconds of its report, and those of the whole process as `wall`."""
    report = setup.folder / "report.json"
    words = [f"{key}={value}" for key, value in (keys | {"report": report}).items()]
    wall, _ = timed(lambda: execute(*launcher, setup.build / "gbt", command, *words))
    seconds: dict[str, float] = json.loads(report.read_text())["seconds"]
    return seconds | {"wall": wall}


def gbt_train(
    setup: Setup, job: Job, data: Data, launcher: Sequence[object] = ()
) -> dict[str, float]:
    files: Keys = {"data": data.train.path, "model_out": setup.model("gbt")}
    seconds = gbt(setup, "train", job.keys(setup) | files | {"num_round": job.rounds}, launcher)
    return seconds | {"train": seconds["wall"] - seconds["read"] - seconds["save"]}


def gbt_predict(setup: Setup, data: Data, keys: Keys) -> dict[str, float]:
    files: Keys = {"data": data.test.path, "name_pred": setup.folder / "predictions.txt"}
    keys = files | {"model_in": setup.model("gbt"), "nthread": setup.threads} | keys
    runs = [gbt(setup, "predict", keys) for _ in range(setup.repeat + 1)]
    return {step: min(run[step] for run in runs) for step in runs[0]}


def run_gbt(setup: Setup, job: Job, data: Data) -> Result:
    trained = gbt_train(setup, job, data)
    predict = gbt_predict(setup, data, {"cpu_level": job.extra.get("cpu_level", "auto")})["predict"]
    predicted = np.loadtxt(setup.folder / "predictions.txt", delimiter=",")
    return Result(trained["train"], predict, loss(data, predicted))


def query_sizes(data: Data) -> list[int] | None:
    return [QUERY_ROWS] * (data.shape.rows // QUERY_ROWS) if data.shape.task == "ranking" else None


def fit_xgboost(setup: Setup, job: Job, data: Data) -> Any:  # noqa: ANN401
    keys = job.keys(setup)
    given = {"max_bin": keys["max_bin"], "nthread": setup.threads, "group": query_sizes(data)}
    rows = xgboost.QuantileDMatrix(data.train.x, data.train.y, enable_categorical=True, **given)
    return xgboost.train(keys, rows, job.rounds)


def fit_lightgbm(setup: Setup, job: Job, data: Data) -> Any:  # noqa: ANN401
    """With XGBoost's regularisation, and as many leaves as the depth allows."""
    keys: Keys = {"objective": OBJECTIVES[job.shape.task][1], "num_class": job.shape.classes or 1}
    keys |= {"max_depth": -1 if job.leaves else job.depth, "num_leaves": job.leaves or 2**job.depth}
    keys |= {"eta": 0.1, "lambda": 1, "min_child_weight": 1, "min_data_in_leaf": 1}
    keys |= {"num_threads": setup.threads, "verbosity": -1}
    rows = lightgbm.Dataset(data.train.x, data.train.y, group=query_sizes(data))
    return lightgbm.train(keys, rows, job.rounds)


def run_xgboost(setup: Setup, job: Job, data: Data) -> Result:
    train, model = timed(lambda: fit_xgboost(setup, job, data))
    predict, predicted = timed(lambda: model.inplace_predict(data.test.x))
    predict = min(predict, least_time(setup, lambda: model.inplace_predict(data.test.x)))
    return Result(train, predict, loss(data, predicted))


def run_lightgbm(setup: Setup, job: Job, data: Data) -> Result:
    train, model = timed(lambda: fit_lightgbm(setup, job, data))
    predict, predicted = timed(lambda: model.predict(data.test.x, num_threads=setup.threads))
    return Result(train, predict, loss(data, predicted))


def gbt_read(setup: Setup, job: Job, data: Data) -> float:
    runs = (gbt_train(setup, replace(job, rounds=0), data) for _ in range(setup.repeat + 1))
    return min(run["read"] for run in runs)


def peer_read(setup: Setup, data: Data) -> float:
    path = data.train.path
    pyarrow.set_cpu_count(setup.threads)
    if path.suffix == ".csv":
        # Its default blocks of 1 MiB would hold too few wide rows.
        blocks = pyarrow.csv.ReadOptions(block_size=max(1 << 20, 2000 * data.shape.columns))
        return least_time(setup, lambda: pyarrow.csv.read_csv(path, blocks))
    return least_time(
        setup, lambda: xgboost.DMatrix(f"{path}?format=libsvm", nthread=setup.threads)
    )


def race(setup: Setup, *entrants: Callable[[], Result]) -> list[Result]:
    """Each one's least times, over runs that take turns."""
    laps = [[tuple(vars(run()).values()) for run in entrants] for _ in range(setup.repeat)]
    return [Result(*best) for best in np.min(laps, axis=0)]
