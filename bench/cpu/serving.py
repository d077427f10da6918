"""The performance page's tables on single rows, SHAP values and model files."""

import ctypes
import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import lightgbm.libpath
import numpy as np
import pandas as pd
import xgboost
import xgboost.libpath

import engines
from data import Shape
from engines import Job, Setup
from training import Table, times

SMALL = Shape(30_000, 28, held_out=0.1)


def latency(setup: Setup) -> Table:
    """Microseconds for a call from C on one thread; each engine has its own model."""
    yield ["training data", "rounds, depth", "rows", "gbt", "XGBoost", "LightGBM", "ratio"]
    rows = setup.folder / "rows.f32"
    libraries = {
        "gbt": "-",
        "xgboost": xgboost.libpath.find_lib_path()[0],
        "lightgbm": lightgbm.libpath._find_lib_path()[0],
    }
    classes = Shape(15_000, 54, "classes", "one-hot", classes=7)
    for job, batches in (
        (Job(SMALL, 20, 4), (1,)),
        (Job(SMALL, 100, 6), (1, 16, 256)),
        (Job(SMALL, 500, 8), (1,)),
        (Job(SMALL, 100, leaves=255), (1,)),
        (Job(classes, 50, 6), (1,)),
        (Job(Shape(3000, 500), 40, 6), (1,)),
        (Job(Shape(30_000, 12, kind="categorical", missing=0.05), 100), (1,)),
    ):
        data = setup.data(job.shape)
        codes = pd.DataFrame(data.test.x).apply(lambda x: x.cat.codes if hasattr(x, "cat") else x)
        codes.to_numpy(np.float32).tofile(rows)
        engines.gbt_train(setup, job, data)
        engines.fit_xgboost(setup, job, data).save_model(setup.model("xgboost"))
        engines.fit_lightgbm(setup, job, data).save_model(setup.model("lightgbm"))
        program = [setup.build / "bench/gbt-latency", rows, data.shape.columns]
        for batch in batches:
            own, *peers = (
                1e6 * float(engines.execute(*program, batch, name, setup.model(name), library))
                for name, library in libraries.items()
            )
            measured = [f"{value:,.2f}" for value in (own, *peers)] + times(min(peers) / own)
            yield [str(data.shape), job.size(), str(batch), *measured]


def shap(setup: Setup) -> Table:
    """Microseconds for each row, from one XGBoost model. `text` is gbt's time to write the row."""
    yield [
        "training data",
        "rounds, depth",
        "output",
        "gbt",
        "AVX2",
        "text",
        "XGBoost",
        "ratio",
        "differs by",
    ]
    flags = {"shap": "pred_contribs", "interactions": "pred_interactions", "leaf": "pred_leaf"}
    for job, outputs in (
        (Job(SMALL, 100, 6), ("shap", "interactions", "leaf")),
        (Job(SMALL, 20, 12), ("shap",)),
        (Job(replace(SMALL, kind="categorical"), 50, 6), ("shap",)),
        (Job(Shape(3000, 500), 40, 6), ("shap",)),
    ):
        data = setup.data(job.shape)
        model = engines.fit_xgboost(setup, job, data)
        model.save_model(setup.model("gbt"))
        rows = xgboost.DMatrix(data.test.x, enable_categorical=True)
        for output in outputs:
            peer, expected = engines.timed(partial(model.predict, rows, **{flags[output]: True}))
            avx2 = engines.gbt_predict(setup, data, {"output": output, "cpu_level": "avx2"})
            own = engines.gbt_predict(setup, data, {"output": output})
            found = np.loadtxt(setup.folder / "predictions.txt", delimiter=",")
            steps = own["predict"], avx2["predict"], own["save"], peer
            measured = [f"{1e6 * step / len(found):,.2f}" for step in steps]
            difference = f"{np.abs(found.ravel() - expected.ravel()).max():.0e}"
            name = [str(data.shape), job.size(), f"`{output}`"]
            yield [*name, *measured, *times(peer / own["predict"]), difference]


class Bytes(ctypes.Structure):
    """gbt_bytes."""

    _fields_ = (("data", ctypes.c_void_p), ("size", ctypes.c_int64))


def file_times(setup: Setup, path: Path) -> list[float]:
    """Seconds to load, to save in memory and to save in a file: gbt's, then XGBoost's."""
    library = ctypes.CDLL(str(setup.build / "libgbt.so"))
    kind, copy = path.suffix[1:], path.with_stem("copy")

    def load() -> ctypes.c_void_p:
        loaded = ctypes.c_void_p()
        assert library.gbt_model_load(bytes(path), ctypes.byref(loaded)) == 0
        return loaded

    def serialise() -> None:
        made = ctypes.byref(Bytes())
        assert library.gbt_model_export_bytes(own, kind.encode(), made) == 0
        library.gbt_bytes_free(made)

    def save() -> None:
        assert library.gbt_model_save(own, bytes(copy)) == 0

    def save_and_sync() -> None:
        peer.save_model(copy)
        with copy.open("rb") as file:
            os.fsync(file.fileno())

    own, peer = load(), xgboost.Booster(model_file=path)
    steps: list[Callable[[], object]] = [
        lambda: library.gbt_model_free(load()),
        lambda: xgboost.Booster(model_file=path),
        serialise,
        lambda: peer.save_raw(kind),
        save,
        lambda: peer.save_model(copy),
        save_and_sync,
    ]
    measured = [engines.least_time(setup, step) for step in steps]
    library.gbt_model_free(own)
    return measured


def files(setup: Setup) -> Table:
    """Milliseconds for one model, in one process. gbt syncs the file that it saves."""
    yield [
        *("rounds, depth", "format", "MB", "load", "XGBoost", "to memory", "XGBoost"),
        *("to a file", "XGBoost", "XGBoost and `fsync`"),
    ]
    data = setup.data(replace(SMALL, task="regression"))
    for job in (Job(data.shape, 100, 6), Job(data.shape, 300, 10)):
        for suffix in ("json", "ubj"):
            path = setup.folder / f"model.{suffix}"
            keys = job.keys(setup) | {"data": data.train.path, "num_round": job.rounds}
            engines.gbt(setup, "train", keys | {"model_out": path})
            measured = [f"{1e3 * step:.1f}" for step in file_times(setup, path)]
            yield [job.size(), f"`.{suffix}`", f"{path.stat().st_size / 1e6:.1f}", *measured]
