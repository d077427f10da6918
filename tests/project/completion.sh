#!/usr/bin/env bash
# What the completion script answers to lines as bash hands them over.
# usage: completion.sh GBT
set -u
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
touch 'model one.json' train.csv
compopt() { :; } # the builtin works only at a prompt
eval "$("$1" help completion)"

# complete_line LINE: bash cuts words at = and :, and passes the piece after the last cut.
complete_line() {
  COMP_LINE=$1 COMP_POINT=${#1}
  local spaced=${1//=/ = }
  read -ra COMP_WORDS <<<"${spaced//:/ : }"
  [[ $1 != *' ' ]] || COMP_WORDS+=("")
  COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
  _gbt gbt "${1##*[ =:]}"
}

# answers LINE [WORD...]: without a word, bash itself completes file names.
answers() {
  complete_line "$1"
  local IFS='|'
  [[ ${COMPREPLY[*]} == "${*:2}" ]] || { echo "'$1' gave '${COMPREPLY[*]}', not '${*:2}'" && exit 1; }
}

answers 'gbt tr' train
answers 'gbt train num_ro' num_round=
answers 'gbt train eval[' 'eval['
answers 'gbt predict test:d' data=
answers 'gbt train objective=binary:logi' logistic logitraw
answers 'gbt train objective=cou' count:poisson
answers 'gbt train grow_policy=' depthwise lossguide
answers 'gbt train device=cuda:a' all
answers 'gbt dump dump_format=j' json
answers 'gbt dump dump_stats=' 0 1
answers 'gbt train eval_metric=au' auc aucpr
answers 'gbt help subs' subsample
answers 'gbt export model' model_in= model_out= model_dir= model_format= 'model one.json'
answers 'gbt train train.c'
answers 'gbt train data=tr'
answers 'gbt train eta='
complete_line 'gbt bin '
[[ " ${COMPREPLY[*]} " == *" cache_out= "*" train.csv "* && ${COMPREPLY[*]} != *subsample* ]]
