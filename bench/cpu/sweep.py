"""Compares gbt's loss with XGBoost's and LightGBM's on awkward data, for each group of rows apart.

All three keep their defaults, but for the rounds, the step and the depth. It prints the cases in
which gbt's loss on held-out rows is over 5% above XGBoost's, or over 25% above LightGBM's.
It needs the packages of cpu/requirements.txt.
"""

import argparse
import itertools
import subprocess
import tempfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from numpy.typing import NDArray

Array = NDArray[Any]
Loss = Callable[[Array, Array], Array]
ROWS, ROUNDS, ETA, DEPTH, ALPHA = 20_000, 200, 0.1, 5, 0.8


def deviance(power: float) -> Loss:
    """Tweedie's, which is Poisson's at 1 and gamma's at 2."""

    def loss(y: Array, p: Array) -> Array:
        p = np.maximum(p, 1e-30)
        if power == 1:
            return np.asarray(y * np.log(np.maximum(y, 1e-30) / p) - y + p)
        if power == 2:
            return np.asarray(y / p - np.log(y / p) - 1)
        a, b = 1 - power, 2 - power
        return np.asarray(y**b / (a * b) - y * p**a / a + p**b / b)

    return loss


def log_loss(y: Array, p: Array) -> Array:
    right = p[np.arange(len(y)), y.astype(int)] if p.ndim == 2 else np.where(y > 0, p, 1 - p)
    return np.asarray(-np.log(np.maximum(right, 1e-7)))


@dataclass(frozen=True)
class Objective:
    loss: Loss
    in_lightgbm: str | None = None
    keys: dict[str, float] = field(default_factory=dict)


OBJECTIVES = {
    "reg:squarederror": Objective(lambda y, p: (y - p) ** 2, "l2"),
    "reg:absoluteerror": Objective(lambda y, p: np.abs(y - p), "l1"),
    "reg:pseudohubererror": Objective(lambda y, p: (y - p) ** 2 / (np.hypot(1, y - p) + 1)),
    "reg:squaredlogerror": Objective(
        lambda y, p: (np.log1p(y) - np.log1p(np.maximum(p, -0.999))) ** 2
    ),
    "reg:quantileerror": Objective(
        lambda y, p: np.abs((y - p) * (ALPHA - (y < p))), "quantile", {"quantile_alpha": ALPHA}
    ),
    "reg:expectileerror": Objective(
        lambda y, p: (y - p) ** 2 * np.abs(ALPHA - (y < p)), None, {"expectile_alpha": ALPHA}
    ),
    "count:poisson": Objective(deviance(1), "poisson"),
    "reg:gamma": Objective(deviance(2), "gamma"),
    "reg:tweedie": Objective(deviance(1.5), "tweedie"),
    "binary:logistic": Objective(log_loss, "binary"),
    "multi:softprob": Objective(log_loss, "multiclass", {"num_class": 3}),
}
REGRESSIONS = [name for name in OBJECTIVES if name.startswith(("reg", "count"))]


@dataclass
class Case:
    """The first half of the rows trains, and the second is scored."""

    name: str
    objective: str
    x: pd.DataFrame
    y: Array
    groups: dict[str, Array]
    weights: Array | None = None


def draw(rng: np.random.Generator, rows: int = 2 * ROWS) -> tuple[pd.DataFrame, Array]:
    """Features, and a score of about unit size that they decide."""
    x = rng.normal(size=(rows, 4)).round(4)
    score = np.sin(2 * x[:, 0]) + 0.7 * np.tanh(x[:, 1]) * np.sign(x[:, 2])
    return pd.DataFrame(x, columns=list("abcd")), score


def labels(rng: np.random.Generator, objective: str, score: Array, scale: Array | float) -> Array:
    if objective == "binary:logistic":
        return np.asarray(2 * score + rng.logistic(size=len(score)) > 0, float)
    if objective == "multi:softprob":
        return np.asarray(np.digitize(2 * score + rng.logistic(size=len(score)), (-1, 1)), float)
    return np.asarray(scale * np.exp(0.7 * score) * rng.gamma(16, 1 / 16, len(score)))


def scales(rng: np.random.Generator) -> Iterator[Case]:
    for objective, scale in itertools.product(REGRESSIONS, (1e-6, 1e-3, 1, 1e3, 1e6, 1e9)):
        x, score = draw(rng)
        y = labels(rng, objective, score, scale)
        yield Case(f"scale {scale:g}", objective, x, y, {"low": score < 0, "high": score >= 0})


def unequal(rng: np.random.Generator) -> Iterator[Case]:
    for objective, ratio, share in itertools.product(REGRESSIONS, (1e3, 1e8), (0.05, 0.9)):
        x, score = draw(rng)
        x["large"] = large = rng.random(len(x)) < share
        y = labels(rng, objective, score, np.where(large, ratio, 1))
        name = f"{share:.0%} at {ratio:g}"
        yield Case(name, objective, x.astype(float), y, {"small": ~large, "large": large})


def weights(rng: np.random.Generator) -> Iterator[Case]:
    for objective, (light, heavy) in itertools.product(
        OBJECTIVES, ((1e-6, 1e-5), (1, 1e6), (1e-4, 1), (1e5, 1e6))
    ):
        x, score = draw(rng)
        x["heavy"] = marked = rng.random(len(x)) < 0.1
        y = labels(rng, objective, np.where(marked, -score, score), 1)
        groups, w = {"light": ~marked, "heavy": marked}, np.where(marked, heavy, light)
        yield Case(f"weights {light:g}, {heavy:g}", objective, x.astype(float), y, groups, w)


def imbalance(rng: np.random.Generator) -> Iterator[Case]:
    for shift, sharpness in itertools.product((2, 3.5), (2, 50)):
        x, score = draw(rng, 10 * ROWS)
        margin = sharpness * (score - 0.45 * shift) - shift
        y = np.asarray(margin + rng.logistic(size=len(x)) > 0, float)
        groups = {"low": score < 1, "high": score >= 1}
        yield Case(f"{y.mean():.2%} positive", "binary:logistic", x, y, groups)


def categories(rng: np.random.Generator) -> Iterator[Case]:
    for objective, levels, skewed in itertools.product(
        ("reg:squarederror", "binary:logistic", "count:poisson"),
        (10, 100, 1000, 10_000, 100_000),
        (False, True),
    ):
        x, score = draw(rng, max(2 * ROWS, 8 * levels))
        codes = (levels * rng.random(len(x)) ** (3 if skewed else 1)).astype(int)
        x["shop"] = pd.Categorical.from_codes(codes, [f"s{code}" for code in range(levels)])
        special = (rng.random(levels) < max(0.03, 2 / levels))[codes]
        score = score / 2 + 4 * special - 2 * (objective == "binary:logistic")
        groups = {"usual": ~special, "special": special}
        name = f"{levels:,} {'skewed ' * skewed}categories"
        yield Case(name, objective, x, labels(rng, objective, score, 1), groups)


def predict_all(case: Case, gbt: str, folder: Path) -> dict[str, Array]:
    half, task = len(case.y) // 2, OBJECTIVES[case.objective]
    x, y, later = case.x[:half], case.y[:half], case.x[half:]
    w = None if case.weights is None else case.weights[:half]
    keys: dict[str, Any] = {"objective": case.objective, "eta": ETA, "max_depth": DEPTH} | task.keys
    rows = xgboost.DMatrix(x, y, weight=w, enable_categorical=True)
    found = {"XGBoost": xgboost.train(keys, rows, ROUNDS).inplace_predict(later)}
    if task.in_lightgbm:
        own = keys | {"objective": task.in_lightgbm, "alpha": ALPHA, "verbose": -1}
        model = lightgbm.train(own, lightgbm.Dataset(x, y, weight=w), ROUNDS)
        found["LightGBM"] = model.predict(later)
    x.assign(y=y, **({} if w is None else {"w": w})).to_csv(folder / "train.csv", index=False)
    later.to_csv(folder / "test.csv", index=False)
    keys |= {"label_column": "y", "num_round": ROUNDS} | (
        {} if w is None else {"weight_column": "w"}
    )
    for words in (
        ["train", "train.csv", *(f"{key}={value}" for key, value in keys.items())],
        ["predict", "model.json", "test.csv", "name_pred=found.csv"],
    ):
        subprocess.run([gbt, *words], cwd=folder, check=True, capture_output=True)
    return found | {"gbt": np.loadtxt(folder / "found.csv", delimiter=",")}


def main() -> None:
    kinds = {kind.__name__: kind for kind in (scales, unequal, weights, imbalance, categories)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", help=f"of {', '.join(kinds)}; by default all")
    parser.add_argument("--gbt", type=Path, default=Path("build/gbt"))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--objective", default="", help="keeps those whose names have this text")
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    for kind in given.kinds or kinds:
        ratios: dict[str, list[float]] = {"XGBoost": [], "LightGBM": []}
        for case in kinds[kind](np.random.default_rng(given.seed)):
            if given.objective not in case.objective:
                continue
            with tempfile.TemporaryDirectory() as folder:
                found = predict_all(case, str(given.gbt.resolve()), Path(folder))
            half, loss = len(case.y) // 2, OBJECTIVES[case.objective].loss
            losses = {name: loss(case.y[half:], p.astype(float)) for name, p in found.items()}
            for (group, rows), peer in itertools.product(case.groups.items(), ratios):
                if peer not in losses or rows[half:].sum() < 100:
                    continue
                own, theirs = (losses[name][rows[half:]].mean() for name in ("gbt", peer))
                ratios[peer].append(own / theirs if np.isfinite(theirs) else 0)
                if not ratios[peer][-1] <= (1.05 if peer == "XGBoost" else 1.25):
                    print(
                        f"  {case.objective}, {case.name}, {group}: {own / theirs:.3g} of {peer}'s"
                    )
        for peer, values in ratios.items():
            if values:
                print(f"{kind}: {len(values)} groups, median {np.median(values):.3f} of {peer}'s")


main()
