"""XGBoost and gbt each load the other's models, in JSON and UBJSON, and predict the same."""

import os
import re
import subprocess
import tempfile
import unittest
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xgboost as xgb

PROGRAM = Path(os.environ["GBT"]).resolve()
VERSION = tuple(int(part) for part in xgb.__version__.split(".")[:2])
ROWS, QUERY_ROWS, ROUNDS = 300, 10, 4
SUFFIXES = ("json", "ubj")
TOWNS = ["Bern", "Kyiv", "Lima", "Oslo", "Quito", "Rome", "Sofia", "Tunis"]


def draw_features(seed: int) -> pd.DataFrame:
    """Two numbers and two categories, of which a tenth of the cells are missing."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "x": random.normal(size=ROWS).astype(np.float32),
            "count": random.integers(0, 6, ROWS).astype(np.float32),
            "town": pd.Categorical(random.choice(TOWNS, ROWS)),
            "paid": pd.Categorical(random.choice(["card", "cash"], ROWS)),
        }
    )
    return frame.mask(random.random(frame.shape) < 0.1)


TRAINING, NEW = draw_features(1), draw_features(2)
# Every feature matters, and so does whether x is missing.
SIGNAL = (
    TRAINING["x"].fillna(1.5)
    + TRAINING["count"].fillna(0) / 3
    + 2.0 * TRAINING["town"].isin(TOWNS[1::3])
    - 1.0 * (TRAINING["paid"] == "cash")
).to_numpy(np.float32) - 1
POSITIVE = np.exp(SIGNAL / 2)
BINARY = (SIGNAL > 0).astype(int)
CLASSES = np.digitize(SIGNAL, [-0.5, 1])
QUERIES = np.arange(ROWS) // QUERY_ROWS


@dataclass
class Task:
    objective: str
    labels: Any  # [ROWS] or [ROWS, targets]; for survival:aft, the two bounds
    keys: dict[str, Any] = field(default_factory=dict)
    since: tuple[int, int] = (3, 2)  # the first XGBoost that can take part


TASKS = {
    "squared_error": Task("reg:squarederror", SIGNAL),
    "squared_log_error": Task("reg:squaredlogerror", POSITIVE),
    "pseudo_huber": Task("reg:pseudohubererror", SIGNAL, {"huber_slope": 2}),
    "absolute_error": Task("reg:absoluteerror", SIGNAL),
    "quantile": Task("reg:quantileerror", SIGNAL, {"quantile_alpha": 0.8}),
    "quantiles": Task("reg:quantileerror", SIGNAL, {"quantile_alpha": [0.1, 0.9]}),
    "expectiles": Task("reg:expectileerror", SIGNAL, {"expectile_alpha": [0.2, 0.8]}, (3, 4)),
    "proportion": Task("reg:logistic", POSITIVE / (1 + POSITIVE)),
    "logistic": Task("binary:logistic", BINARY, {"scale_pos_weight": 2}),
    "logit_raw": Task("binary:logitraw", BINARY),
    "hinge": Task("binary:hinge", BINARY),
    "poisson": Task("count:poisson", np.floor(POSITIVE)),
    "gamma": Task("reg:gamma", POSITIVE),
    "tweedie": Task("reg:tweedie", POSITIVE * BINARY, {"tweedie_variance_power": 1.3}),
    "softprob": Task("multi:softprob", CLASSES, {"num_class": 3}),
    "softmax": Task("multi:softmax", CLASSES, {"num_class": 3}),
    "ndcg": Task("rank:ndcg", CLASSES),
    "pairwise": Task("rank:pairwise", CLASSES),
    "map": Task("rank:map", BINARY),
    "cox": Task("survival:cox", POSITIVE * np.where(QUERIES % 4, 1, -1)),
    "aft": Task("survival:aft", np.column_stack([POSITIVE, 1.5 * POSITIVE])),
    "targets": Task("reg:squarederror", np.column_stack([SIGNAL, POSITIVE])),
    "forest": Task("multi:softprob", CLASSES, {"num_class": 3, "num_parallel_tree": 2}),
    "dropout": Task("binary:logistic", BINARY, {"booster": "dart", "rate_drop": 0.5}),
    "leaf_wise": Task("reg:squarederror", SIGNAL, {"grow_policy": "lossguide", "max_leaves": 9}),
    "pruned": Task("reg:squarederror", SIGNAL, {"gamma": 3}),
}


def gbt(*words: str, **keys: object) -> str:
    arguments = [f"{key}={value}".replace(" ", "") for key, value in keys.items()]
    done = subprocess.run([PROGRAM, *words, *arguments], capture_output=True, text=True)
    if done.returncode != 0:
        raise AssertionError(done.stderr)
    return done.stdout


def train_gbt(task: Task, path: str) -> None:
    labels = pd.DataFrame(task.labels).add_prefix("y")
    roles = {"label_column": ",".join(labels)}
    if task.objective == "survival:aft":
        roles = {"label_lower_bound": "y0", "label_upper_bound": "y1"}
    if task.objective.startswith("rank:"):
        labels["query"], roles["group_column"] = QUERIES, "query"
    labels.join(TRAINING).to_csv("training.csv", index=False)
    keys = {"objective": task.objective, "max_depth": 4, "nthread": 1, **task.keys, **roles}
    gbt("train", data="training.csv", num_round=ROUNDS, model_out=path, **keys)


def train_xgboost(task: Task) -> xgb.Booster:
    facts = {"label": task.labels}
    if task.objective == "survival:aft":
        facts = {"label_lower_bound": task.labels[:, 0], "label_upper_bound": task.labels[:, 1]}
    if task.objective.startswith("rank:"):
        facts["qid"] = QUERIES
    keys = {"objective": task.objective, "max_depth": 4, "verbosity": 0, **task.keys}
    return xgb.train(keys, xgb.DMatrix(TRAINING, enable_categorical=True, **facts), ROUNDS)


class Exchange(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        NEW.to_csv("new.csv", index=False)

    def assert_same_predictions(self, path: str, booster: xgb.Booster) -> None:
        # In another order of categories, so that XGBoost must match them by name.
        frame = NEW.assign(town=NEW["town"].cat.reorder_categories(TOWNS[::-1]))
        rows = xgb.DMatrix(frame, enable_categorical=True)
        for output in ("value", "margin"):
            gbt("predict", path, "new.csv", output=output, name_pred="predicted", nthread=1)
            ours = np.loadtxt("predicted", delimiter=",")
            theirs = booster.predict(rows, output_margin=output == "margin")
            np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=2e-6, err_msg=path)
        self.assertGreater(len(np.unique(ours)), 4)
        self.assertIn("town", booster.get_score())

    def xgboost_loads_ours(self, task: Task) -> None:
        for suffix in SUFFIXES:
            train_gbt(task, f"ours.{suffix}")
            self.assert_same_predictions(f"ours.{suffix}", xgb.Booster(model_file=f"ours.{suffix}"))

    def we_load_xgboosts(self, task: Task) -> None:
        booster = train_xgboost(task)
        for suffix in SUFFIXES:
            booster.save_model(f"theirs.{suffix}")
            self.assert_same_predictions(f"theirs.{suffix}", booster)

    def test_every_objective_has_a_task(self) -> None:
        listed = set(re.findall(r"\b[a-z]+:[a-z]+\b", gbt("help", "objective")))
        self.assertEqual(listed, {task.objective for task in TASKS.values()})

    def test_a_number_for_missing_values_is_not_passed_over(self) -> None:
        train_gbt(Task("reg:squarederror", SIGNAL, {"missing": 3}), "ours.json")
        self.assertRaises(xgb.core.XGBoostError, xgb.Booster, model_file="ours.json")
        gbt("export", model_in="ours.json", missing="nan", model_out="plain.json")
        rows = NEW.assign(count=NEW["count"].mask(NEW["count"] == 3))
        theirs = xgb.Booster(model_file="plain.json").inplace_predict(rows)
        ours = np.array(gbt("predict", "ours.json", "new.csv").split(), float)
        np.testing.assert_allclose(ours, theirs, atol=1e-5)

    def test_a_blend_with_statistics_of_categories_is_an_ordinary_model(self) -> None:
        shops = pd.Categorical([f"s{row % 60:02}" if row % 7 else None for row in range(ROWS)])
        rows = TRAINING.assign(shop=shops)
        signal = SIGNAL + shops.codes % 3
        for labels in (signal, np.array(["a", "b", "c"])[np.digitize(signal, [0.5, 2])]):
            pd.DataFrame({"label": labels}).join(rows).to_csv("shops.csv", index=False)
            gbt("train", "shops.csv", effort="normal", model_out="ours.json")
            booster = xgb.Booster(model_file="ours.json")
            gbt("predict", "ours.json", "shops.csv", name_pred="predicted")
            ours = np.loadtxt("predicted", delimiter=",")
            np.testing.assert_allclose(ours, booster.inplace_predict(rows), rtol=1e-4, atol=1e-5)
            self.assertIn("shop", booster.get_score())

    def test_a_model_comes_back_with_its_attributes(self) -> None:
        booster = train_xgboost(TASKS["softprob"])
        booster.set_attr(owner='a "b"\n€')
        for there, back in (SUFFIXES, SUFFIXES[::-1]):
            booster.save_model(f"theirs.{there}")
            gbt("export", model_in=f"theirs.{there}", model_out=f"back.{back}")
            returned = xgb.Booster(model_file=f"back.{back}")
            self.assertEqual(returned.attributes(), booster.attributes())
            self.assert_same_predictions(f"theirs.{there}", returned)


def add_test(name: str, check: Callable[[Exchange, Task], None], task: Task) -> None:
    @unittest.skipIf(task.since > VERSION, f"XGBoost {xgb.__version__} lacks {task.objective}")
    def test(self: Exchange) -> None:
        check(self, task)

    setattr(Exchange, f"test_{check.__name__}_{name}", test)


if __name__ == "__main__":
    for name, task in TASKS.items():
        add_test(name, Exchange.xgboost_loads_ours, task)
        add_test(name, Exchange.we_load_xgboosts, task)
    unittest.main(verbosity=2)
