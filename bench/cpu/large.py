"""The performance page's table on a large file: in memory, paged, and from the binned cache."""

from dataclasses import replace

import engines
from data import Shape
from engines import Job, Keys, Setup
from training import Table, seconds


def large(setup: Setup) -> Table:
    """One run of 20 rounds at depth 8 each: seconds, and peak resident memory."""
    yield ["data", "source", "until the first round", "boosting", "peak MB", "bytes a row"]
    peak, cache = setup.folder / "peak.txt", setup.folder / "large.bins"
    measure = ["time", "-f", "%M", "-o", peak]
    for rows in (1_000_000, 10_000_000):
        data = setup.data(Shape(rows, 28, held_out=0.2 if rows == 1_000_000 else 0.001))
        job = Job(data.shape, 20)
        engines.gbt(setup, "bin", job.keys(setup) | {"data": data.train.path, "cache_out": cache})
        cached = replace(data, train=replace(data.train, path=cache))
        limit: Keys = {"max_memory": "400M"}
        for name, source, extra in (
            ("CSV", data, {}),
            ("CSV, `max_memory=400M`", data, limit),
            ("cache", cached, {}),
        ):
            run = engines.gbt_train(setup, replace(job, extra=extra), source, measure)
            size = 1024 * int(peak.read_text())
            times = seconds(run["read"] + run["bin"], run["boost"])
            sizes = [f"{size / 1e6:,.0f}", f"{size / data.shape.rows:.0f}"]
            yield [str(data.shape), name, *times, *sizes]
    cache.unlink()
