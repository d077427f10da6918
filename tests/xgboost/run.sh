#!/usr/bin/env bash
# Runs exchange.py, or skips it if XGBoost isn't installed. Under GBT_REQUIRE_XGBOOST, that fails.
# usage: run.sh PROGRAM
set -euo pipefail
here=$(dirname "$0")
python=${GBT_XGBOOST_PYTHON:-$here/../../build-xgboost/bin/python}

if ! "$python" -I -c 'from importlib.util import find_spec as f; assert f("xgboost")' 2>/dev/null; then
  echo "XGBoost isn't installed; run scripts/xgboost.sh"
  [[ -n ${GBT_REQUIRE_XGBOOST:-} ]] || exit 77
  exit 1
fi
GBT=$1 OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 exec "$python" -I -B "$here/exchange.py"
