#!/usr/bin/env bash
# However a sweep is stopped, the same command then gives what an unbroken one does.
set -euo pipefail
: "${RAILFAB:?set it to the railfab program}"
# shellcheck source=tests/lab/lab.sh
source tests/lab/lab.sh
# shellcheck source=tests/sweep/study.sh
source tests/sweep/study.sh
require_programs jq sqlite3 pgrep ip
enter_sandbox "$@"
cd "$lab"
write_study
sweep=("$RAILFAB" sweep study.yaml --threads 2 --json -o)
same "an unbroken sweep" 0 "$(status_of "${sweep[@]}" alone)"

# Returns once it has saved a new point. It is then paused, so that it cannot finish first.
start() {
  local before deadline=$((SECONDS + patience))
  before=$(saved stopped)
  setsid "${sweep[@]}" stopped >stopped.json 2>stopped.log &
  pid=$!
  until has_more_than "$before" stopped; do
    ((SECONDS < deadline)) || fail "nothing is saved: $(<stopped.log)"
  done
  kill -STOP "$pid"
}
finish() {
  status=0
  kill -CONT "$pid" 2>/dev/null || true
  wait "$pid" 2>/dev/null || status=$?
  eventually "no worker is left after $1" none_is_left
}

start
same "a second sweep into the folder" 3 "$(status_of "${sweep[@]}" stopped)"
says "another sweep is writing to it"
kill -INT -- "-$pid"
finish "Ctrl-C"
same "Ctrl-C" "130 interrupted" "$status $(jq -r '.errors[0].code' stopped.json)"

start
kill -KILL "$pid"
finish "kill -9"
kept=$(saved stopped)

start
kill -KILL "$(pgrep --newest --parent "$pid")"
finish "the kernel's choice of a worker"
same "the last run" "0 80 $kept" "$status $(jq -r '"\(.done) \(.reused)"' stopped.json)"
same_results stopped

# A reader that holds the database to the end, as one behind a pager does.
rm -r stopped
start
mkfifo queries
kill -CONT "$pid"
sqlite3 -cmd '.timeout 5000' stopped/results.db <queries >/dev/null &
exec 3>queries
echo 'BEGIN; SELECT count(*) FROM points;' >&3
eventually "the sweep runs on, and waits to save" grep -q "Waiting to save" stopped.log
exec 3>&-
finish "a long read"
same "a sweep that was read" 0 "$status"
same_results stopped

mkdir disk
mount -t tmpfs -o size=128k disk disk
same "a full disk" 3 "$(status_of "${sweep[@]}" disk/full)"
says "no space left"
same "the database on a full disk" ok "$(sqlite3 disk/full/results.db 'PRAGMA integrity_check')"
has_more_than 0 disk/full || fail "the full disk took what was saved"
mount -o remount,ro,size=16m disk
for folder in disk/full disk/new; do
  same "a read-only disk" 3 "$(status_of "${sweep[@]}" $folder)"
done
mount -o remount,rw disk
exec {closed}> >(:)
wait $!
status=0
"${sweep[@]}" disk/full 1>&"$closed" 2>&1 || status=$?
same "a closed pipe" 3 "$status"
same_results disk/full
echo "ok ($SECONDS s) a full disk, a read-only one and a closed pipe lose nothing"

cat >large.yaml <<END
spec: pod.yaml
set: {engine: packet, collective: alltoall, size: 64K, pxn: off, servers.count: 256}
vary: {servers: [256, 2]}
END
same "a point too large for memory" 1 \
  "$(ulimit -v 300000 && status_of "$RAILFAB" sweep large.yaml --threads 2 --json)"
says "this needs about .* 'ulimit -v' leaves it"
same "its record" "out_of_memory done" "$(jq -r '.points | "\(.[0].error.code) \(.[1].status)"' out)"
echo "ok ($SECONDS s) a point too large for memory stops no other"
