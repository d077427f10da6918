"""Generated data sets, kept in a folder as arrays for the peers and as text for gbt."""

import pickle
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import scipy.sparse
from numpy.typing import NDArray
from sklearn.datasets import dump_svmlight_file

Floats: TypeAlias = NDArray[np.floating[Any]]
Matrix: TypeAlias = Any  # an array, a data frame with categories, or CSR
QUERY_ROWS = 100


@dataclass(frozen=True)
class Shape:
    rows: int
    columns: int
    task: str = "binary"  # or regression, classes, ranking
    kind: str = "dense"  # or one-hot, categorical, sparse
    classes: int = 0
    missing: float = 0
    levels: int = 250  # of the largest categorical column
    held_out: float = 0.2  # rows for each training row

    def __str__(self) -> str:
        task = f"{self.classes} classes" if self.classes else self.task
        words = [f"{self.rows:,} × {self.columns:,}", task]  # noqa: RUF001
        words += [self.kind] * (self.kind != "dense")
        words += [f"{self.missing:.0%} missing"] * (self.missing > 0)
        return ", ".join(words)


@dataclass(frozen=True)
class Rows:
    x: Matrix
    y: Floats
    path: Path


@dataclass(frozen=True)
class Data:
    shape: Shape
    train: Rows
    test: Rows
    path: Path  # of its pickle


def measurements(rng: np.random.Generator, rows: int, columns: int) -> Floats:
    """Mostly normal columns with five decimals; some are skewed, and some are counts."""
    x = rng.standard_normal((rows, columns), np.float32)
    x[:, 2::5] **= 2
    x[:, 4::6] = np.floor(3 * np.abs(x[:, 4::6]))
    return x.round(5)


def response(rng: np.random.Generator, x: Floats) -> Floats:
    """Bumps in one column times steps in another, with weights that fall off slowly."""
    total = np.zeros(len(x))
    for rank in range(min(3 * x.shape[1], 60)):
        u, v = x[:, rng.choice(x.shape[1], 2)].T
        bump = 1 / (1 + (u - np.float32(rng.normal())) ** 2)
        step = np.sign(v - np.float32(rng.normal())) if rank % 2 else 1
        total += rng.normal() * (rank + 2) ** -0.5 * bump * step
    return total


def skewed_codes(rng: np.random.Generator, count: int, levels: int) -> NDArray[np.int32]:
    """Code k is about 1 / (k + 1) times as common as code 0."""
    return ((levels + 1) ** rng.random(count)).astype(np.int32) - 1


def features(rng: np.random.Generator, shape: Shape, rows: int) -> tuple[Matrix, Floats]:
    """Returns the features, and dense columns that the labels are to depend on."""
    if shape.kind == "sparse":
        row = np.arange(rows).repeat(70)
        column = skewed_codes(rng, len(row), shape.columns)
        x = scipy.sparse.csr_matrix((rng.gamma(2, 0.5, len(row)) + 0.01, (row, column)))
        x.resize(rows, shape.columns)
        x.data = x.data.round(2).astype(np.float32)
        return x, x @ rng.normal(0, 0.1, (shape.columns, 4))
    numeric = {"one-hot": 10, "categorical": shape.columns // 2}.get(shape.kind, shape.columns)
    causes = measurements(rng, rows, numeric)
    x = causes
    if shape.missing:
        x = np.where(rng.random(x.shape, np.float32) < shape.missing, np.float32("nan"), x)
    if shape.kind == "one-hot":
        for levels in (4, shape.columns - numeric - 4):
            x = np.hstack([x, np.eye(levels, dtype=np.float32)[skewed_codes(rng, rows, levels)]])
        return x, x
    if shape.kind == "categorical":
        x = pd.DataFrame(x).add_prefix("x")
        for levels in np.geomspace(shape.levels, 6, shape.columns - numeric).astype(int):
            codes = skewed_codes(rng, rows, levels)
            x[f"x{x.shape[1]}"] = pd.Categorical.from_codes(codes, [f"v{k}" for k in range(levels)])
            causes = np.column_stack([causes, np.take(rng.normal(size=levels), codes)])
    return x, causes


def labels(rng: np.random.Generator, shape: Shape, causes: Floats) -> Floats:
    scores = np.column_stack([response(rng, causes) for _ in range(shape.classes or 1)])
    scores = (scores - scores.mean(0)) / scores.std(0) + rng.normal(0, 0.7, scores.shape)
    made = {
        "binary": scores[:, 0] > 0,
        "regression": scores[:, 0].round(4),
        "classes": scores.argmax(1),
        "ranking": np.floor(1.5 * scores[:, 0]).clip(0, 4),
    }
    return np.asarray(made[shape.task], np.float32)


def as_text(shape: Shape, x: Matrix, y: Floats, stem: str) -> Rows:
    """libsvm for sparse rows and for ranking, and otherwise CSV."""
    if shape.kind != "sparse" and shape.task != "ranking":
        frame = pd.DataFrame(x).set_axis([f"x{column}" for column in range(x.shape[1])], axis=1)
        frame.insert(0, "y", y)
        options = pyarrow.csv.WriteOptions(quoting_style="none")
        pyarrow.csv.write_csv(pa.Table.from_pandas(frame), f"{stem}.csv", options)
        return Rows(x, y, Path(f"{stem}.csv"))
    # A zero must be written, since an entry that is left out is missing.
    entries = x.astype(float) if shape.kind == "sparse" else scipy.sparse.csr_matrix(x + 1e-9)
    entries.data = entries.data.astype(float).round(5)
    queries = np.arange(len(y)) // QUERY_ROWS if shape.task == "ranking" else None
    dump_svmlight_file(entries, y.astype(int), f"{stem}.svm", query_id=queries)
    return Rows(x, y, Path(f"{stem}.svm"))


def load(path: Path) -> Data:
    with path.open("rb") as file:
        made: Data = pickle.load(file)
    return made


def obtain(shape: Shape, seed: int, folder: Path) -> Data:
    stem = folder / "-".join(map(str, [*vars(shape).values(), seed]))
    path = Path(f"{stem}.pickle")
    if path.exists():
        return load(path)
    rng = np.random.default_rng(seed)
    rows = shape.rows
    x, causes = features(rng, shape, rows + ceil(rows * shape.held_out / QUERY_ROWS) * QUERY_ROWS)
    y = labels(rng, shape, causes)
    train = as_text(shape, x[:rows], y[:rows], str(stem))
    made = Data(shape, train, as_text(shape, x[rows:], y[rows:], f"{stem}-test"), path)
    path.with_suffix(".part").write_bytes(pickle.dumps(made))
    path.with_suffix(".part").rename(path)
    return made
