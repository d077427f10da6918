#!/usr/bin/env bash
# Installs XGBoost from PyPI into build-xgboost, for the tests that exchange models with it.
set -euo pipefail
cd "$(dirname "$0")/.."

wanted=tests/xgboost/requirements.txt
installed=build-xgboost/requirements.txt
! cmp -s $wanted $installed || exit 0

echo "Installing XGBoost into build-xgboost"
python3 -m venv --clear build-xgboost
build-xgboost/bin/pip install --quiet --disable-pip-version-check --only-binary :all: \
  --requirement $wanted
cp $wanted $installed
