#!/usr/bin/env bash
# Installs and packs a build, and uses the results outside the checkout in every way that
# docs/guide/install.md gives. Each must train the build's own model and find its MPI plug-ins.
# usage: packaging.sh BUILD_FOLDER    in which `make` has run
set -euo pipefail
source=$(realpath "$(dirname "$0")/..")
build=$(realpath "$1")
jobs=${JOBS:-$(nproc)}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$source/demo" "$source/tests/project/host" .

fail() {
  echo "packaging: $*" >&2
  exit 1
}

quietly() {
  "$@" >log 2>&1 || { cat log && fail "this failed: $*"; }
}

# The lines of a description of the machine that tell what a build has in it.
abilities() {
  grep -E '^(CUDA|GPUs?|MPI)\b' "$1"
}

# is_like_build NAME: of the model and the description that NAME has just written.
is_like_build() {
  cmp model.json built.json || fail "$1 trained another model"
  diff <(abilities built.machine) <(abilities machine) || fail "$1 lacks a part of the build"
  rm model.json machine
  echo "ok: $1"
}

run_program() {
  quietly "$1" train demo/credit.conf
  quietly "$1" train data=demo/credit.csv objective=binary:logistic
  "$1" doctor >machine
}

# check_host PROGRAM shared|static
check_host() {
  local linked=static
  [[ $(readelf --dynamic "$1") != *'[libgbt.so.'[0-9]* ]] || linked=shared
  [[ $linked == "$2" ]] || fail "$1 is linked $linked"
  "$1" demo/credit.csv model.json >machine
  is_like_build "$1"
}

# check_project FOLDER CMAKE_ARGUMENTS...
check_project() {
  quietly cmake -S host -B "$@"
  quietly cmake --build "$1" -j "$jobs"
  check_host "$1/host_shared" shared
  check_host "$1/host_static" static
}

check_installation() {
  quietly cmake --install "$build" --prefix "$work/first"
  mv first moved
  ! grep -rIlF -e "$source" -e "$build" -e "$work" moved || fail "these name a folder of the build"
  ls moved/share/{man/man1/gbt.1,bash-completion/completions/gbt,doc/gbt/{LICENSE,NOTICE}} >log
  run_program moved/bin/gbt
  is_like_build "the installed program, moved"
  check_project find_package -DCMAKE_PREFIX_PATH="$work/moved"
}

check_pkg_config() {
  local -x PKG_CONFIG_PATH
  PKG_CONFIG_PATH=$(dirname "$(find "$work/moved" -name gbt.pc)")
  local flags
  mkdir pkg-config
  read -ra flags <<<"$(pkg-config --cflags --libs gbt) -Wl,-rpath,$(pkg-config --variable=libdir gbt)"
  quietly cc host/host.c "${flags[@]}" -o pkg-config/host_shared
  check_host pkg-config/host_shared shared
  read -ra flags <<<"$(pkg-config --static --cflags --libs gbt)"
  quietly cc host/host.c "${flags[@]/#-lgbt/-l:libgbt.a}" -o pkg-config/host_static
  check_host pkg-config/host_static static
  quietly cc -static demo/train_predict.c "${flags[@]}" -o pkg-config/all_static
  [[ $(pkg-config/all_static) == "0.27 0.27 4.73 4.73" ]] || fail "a wholly static program fails"
}

check_deb() {
  quietly cpack --config "$build/CPackConfig.cmake" -B debs
  local needs deb
  needs=$(dpkg-deb --field debs/gbt_*.deb Depends)
  [[ $needs == *libjson-c* && ! $needs =~ cuda|nvidia|nccl|mpi ]] || fail "gbt depends on $needs"
  for deb in debs/*.deb; do
    dpkg-deb --extract "$deb" root
  done
  run_program root/usr/bin/gbt
  is_like_build "the .deb, which needs $needs"
  ln -s usr/lib root/lib # as on Debian
  check_project from_deb -DCMAKE_PREFIX_PATH="$work/root"
}

check_fetch_content() {
  # Of the working tree, so that what isn't committed yet is checked too.
  git init -q --bare --initial-branch=main gbt.git
  local git=(git -C "$source" --git-dir="$work/gbt.git" --work-tree=.)
  "${git[@]}" add --all
  "${git[@]}" -c user.name=packaging -c user.email= -c commit.gpgsign=false commit -qm "The tree"
  # One architecture is enough to show that the kernels build here.
  check_project FetchContent -DGBT_URL="file://$work/gbt.git" -DGBT_CUDA_ARCHITECTURES=80 \
    "-D$(grep '^GBT_CUDA:' "$build/CMakeCache.txt")" "-D$(grep '^GBT_MPI:' "$build/CMakeCache.txt")"
  local commands=FetchContent/compile_commands.json
  [[ ! -e FetchContent/_deps/gbt-build/tests ]] || fail "FetchContent builds the tests"
  ! grep -rq -e -Werror $commands FetchContent/_deps/gbt-build/src --include='*.make' --include='*.json' ||
    fail "FetchContent takes warnings for errors"
  grep '"command".*/cuts\.c' $commands | grep -q -e ' -O3' || fail "FetchContent doesn't optimise"
  grep '"command".*/host/host\.c' $commands >log
  ! grep -E -e ' -(W|D|O|std=|fopenmp|fPI|ffp-|fno-(fast|math|lto))' log || fail "the host got gbt's flags"
  quietly cmake --install FetchContent --prefix "$work/host-prefix"
  [[ ! -e host-prefix ]] || fail "the host's installation has gbt in it"
}

run_program "$build/gbt"
mv model.json built.json
mv machine built.machine
check_installation
check_pkg_config
check_deb
check_fetch_content
