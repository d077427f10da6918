"""Trains one peer, or only loads the data, in a process whose memory can be measured."""

import pickle
import sys
from pathlib import Path

from data import load

fit, setup, job, path = pickle.loads(Path(sys.argv[1]).read_bytes())
data = load(path)
if fit:
    fit(setup, job, data)
