# shellcheck shell=bash
# What the tests of the packages and the library share. $build is the folder that holds $RAILFAB.
set -euo pipefail
# shellcheck source=tests/lab/lab.sh
source tests/lab/lab.sh

build=$(dirname "$RAILFAB")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

build_setting() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }

require_library() {
  [[ $(build_setting RAILFAB_LIBRARY) == ON ]] || skip "configure with -DRAILFAB_LIBRARY=ON"
}

# As root of new namespaces, which have no network and end what it starts.
alone() { unshare --map-root-user --net --pid --fork "$@"; }

require_bare_root() {
  require_programs busybox unshare
  alone true 2>/dev/null || skip "this machine does not allow new namespaces"
  ! ldd "$(command -v busybox)" &>/dev/null || skip "needs busybox-static"
}

# make_bare_root FOLDER: a root with a shell, and no library.
make_bare_root() {
  mkdir -p "$1"/{bin,dev,etc}
  cp "$(command -v busybox)" "$1/bin/"
  ln -s busybox "$1/bin/sh"
  ln -s busybox "$1/bin/readlink"
  touch "$1/dev/null"
}

# build_project SOURCE FOLDER [FLAG...]: with the compiler that built railfab.
build_project() {
  cmake -S "$1" -B "$2" -G Ninja -DCMAKE_CXX_COMPILER="$(build_setting CMAKE_CXX_COMPILER)" \
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON --no-warn-unused-cli "${@:3}"
  cmake --build "$2" -j "$(nproc)"
}

# The example prints six significant digits of the commands' figures.
check_example() {
  local spec=$scratch/example.yaml alltoall
  echo '{servers: {count: 8, gpus: 4}, backend: {topology: fat-tree, switch: {ports: 16, speed: 400G}}}' >"$spec"
  alltoall=("$spec" --collective alltoall --json)
  busbw() { LC_ALL=C printf %g "$("$RAILFAB" simulate "${alltoall[@]}" "$@" | jq '.results[0].busbw_GBps')"; }
  diff <("$1" "$spec") - <<EXPECTED || fail "the example's figures are not the commands'"
32 GPUs on 6 switches
all-to-all: $(busbw) GB/s
without spine01: $(busbw --fail spine01) GB/s
$("$RAILFAB" paths "${alltoall[@]}" --fail spine01 |
    jq -r '"planned: \(.max_link_load) flows on the busiest link, of at least \(.lower_bound)"')
EXPECTED
}

# main_job FOLDER COMMAND...: init and build, in a new folder, with hardware from the catalogue.
main_job() {
  mkdir -p "$1"
  (
    cd "$1"
    "${@:2}" init -o pod.yaml
    "${@:2}" build pod.yaml -o out --set servers.count=4 --set backend.switch=sn5600
  ) >/dev/null
}

# check_main_job FOLDER COMMAND...: it must leave what the checkout's program does.
check_main_job() {
  [[ -d $scratch/expected ]] || main_job "$scratch/expected" "$RAILFAB"
  main_job "$@"
  grep -q '<script>' "$1/out/report.html" || fail "the report has no page"
  diff -r "$scratch/expected" "$1" || fail "${*:2} gives other files"
}
