# shellcheck shell=bash
# A study for the tests of this folder. Source it after lab.sh.

# A sandbox has only this link, and its "machines" would clash in shared memory.
export OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_oob_tcp_if_include=lo

# In the current folder: 80 points, which take long enough to be stopped part-way.
write_study() {
  cat >pod.yaml <<END
servers: {count: 48, gpus: 4, nics: 4, nic_speed: 400G}
backend: {topology: fat-tree, switch: {ports: 16, speed: 400G}}
END
  cat >study.yaml <<END
spec: pod.yaml
set: {collective: alltoall, trials: 4, pxn: off}
vary: {backend.oversubscription: ["1:1", "3:1"], qps: [1, 2]}
seeds: 1-20
END
}

# saved FOLDER: how many points are there.
saved() {
  sqlite3 -cmd '.timeout 5000' "file:$1/results.db?mode=rw" 'SELECT count(*) FROM points' \
    2>/dev/null || echo 0
}
has_more_than() { (($(saved "$2") > $1)); }

# same_results FOLDER: as in `alone`.
same_results() {
  diff <(sqlite3 alone/results.db .dump) <(sqlite3 "$1/results.db" .dump) >/dev/null ||
    fail "$1 has another database"
  diff -r --exclude results.db alone "$1" || fail "$1 has other files"
}

# status_of COMMAND...: its exit status. Its output goes to `out` and `err`.
status_of() {
  local status=0
  "$@" >out 2>err || status=$?
  echo "$status"
}

says() { grep -qE -- "$1" err || fail "expected [$1], found [$(<err)]"; }

# The sandbox hides all other processes.
none_is_left() { ! pgrep --runstates R,S,D --list-full --exact railfab; }
