#!/bin/sh
# An unattended job on libsvm files: trains, scores and predicts, and stops at the first failure.
# usage: batch_job.sh [TRAIN TEST]    it writes words.ubj, words.scores and words.predictions
set -eu
gbt=${GBT:-build/gbt} train=${1:-demo/words.train.svm} test=${2:-demo/words.test.svm}

"$gbt" train data="$train" objective=binary:logistic num_round=50 model_out=words.ubj verbosity=0
"$gbt" eval data="$test" model_in=words.ubj eval_metric=auc,error verbosity=0 >words.scores
"$gbt" predict data="$test" model_in=words.ubj name_pred=words.predictions verbosity=0
cat words.scores
