#!/usr/bin/env bash
# Every command that writes meets a full disk, a read-only one, a closed pipe, Ctrl-C and kill -9.
# What it writes is then wholly old or wholly new, and a rerun finishes and leaves nothing over.
set -euo pipefail
export LC_ALL=C
: "${RAILFAB:?set it to the railfab program}"
# shellcheck source=tests/lab/lab.sh
source tests/lab/lab.sh
require_programs strace sqlite3
if [[ ${1:-} != --own-mounts ]]; then
  become_root "$@"
  unshare --mount true 2>/dev/null || skip "this machine does not allow new namespaces"
  strace -o /dev/null true 2>/dev/null || skip "this machine does not allow ptrace"
  exec unshare --mount "$0" --own-mounts
fi

work=$(mktemp -d)
trap 'cd / && umount "$work/disk" && rm -rf "$work"' EXIT
mkdir "$work"/{disk,evidence}
mount -t tmpfs -o size=64m disk "$work/disk"
cp tests/analysis/evidence/outputs/ibnetdiscover.txt "$work"
cp tests/analysis/evidence/outputs/ibstat.txt "$work/evidence"
cd "$work"
cat >spec.yaml <<END
servers: {count: 4, max_count: 6, gpus: 2, nics: 2, nic_speed: 400G}
backend: {topology: fat-tree, switch: {ports: 8, speed: 400G}, tiers: 2}
END
cat >jobs.yaml <<END
jobs:
  - {name: a, kind: collective, collective: all_reduce, size: 1M, servers: 2}
  - {name: b, kind: collective, collective: all_reduce, size: 1M, servers: 2}
END
cd disk

# The exit code without a fault | a command that leaves the old state | the command
spec=../spec.yaml
fewer="--set servers.count=3"
admit="jobs admit $spec a --state jobs.db --hosts gpu001,gpu003"
cases="\
0||init -o new.yaml
0||init --from ../ibnetdiscover.txt -o adopted.yaml
0||design $spec -o deep/out
0|design $spec $fewer -o out|design $spec -o out
0|design $spec -o out|build $spec -o out --trials 1
0|render $spec $fewer -o out|render $spec -o out
0|render $spec $fewer -o out --target frr|render $spec -o out --target frr --since out
0|simulate $spec $fewer -o out|simulate $spec -o out
0|simulate $spec -o out|simulate $spec --engine packet --size 64K -o out
0|paths $spec $fewer -o out|paths $spec -o out
0|place $spec --servers 2 -o hosts|place $spec --servers 3 -o hosts
0|design $spec -o out|place $spec --workload ../jobs.yaml -o out
0|design $spec -o out|expand $spec $spec --set servers.count=6 -o out
0|design $spec -o out|explore --gpus 16 --switch sn5600 --trials 1 -o out
0|collect $spec $fewer -o out|collect $spec -o out
1|commission $spec ../evidence $fewer -o out|commission $spec ../evidence -o out
1|commission $spec ../evidence --history runs.db|commission $spec ../evidence --history runs.db
0||$admit
0|$admit|jobs admit $spec b --state jobs.db --hosts gpu002,gpu004
0|$admit|jobs fail $spec spine01 --state jobs.db
0|jobs fail $spec spine01 --state jobs.db|jobs repair $spec spine01 --state jobs.db
0|$admit|jobs release $spec a --state jobs.db"

# The files' hashes and the databases' rows, without what a killed run may leave behind.
state() {
  local database
  find . -name '*.railfab-staging' -prune -o -type f ! -name '*.db*' ! -name '.railfab-[0-9a-f]*' \
    -exec sha256sum {} + | sort
  for database in *.db; do
    [[ -e $database ]] || continue
    # Only railfab may undo a journal in place.
    rm -f ../copy/* && cp "$database"* ../copy
    sqlite3 "../copy/$database" .dump | { grep -vE '^(PRAGMA|BEGIN|COMMIT)' || true; }
  done
}

left_over() { find . -name '*.railfab-*' ! -name .railfab-manifest -o -name '*-journal'; }

# run [WRAPPER...]: sets `status`.
run() {
  status=0
  # In a subshell of its own, so that this shell does not report a kill.
  ("$@" "$RAILFAB" "${words[@]}" 2>../said || exit) 2>/dev/null || status=$?
}

refute() { fail "railfab ${words[*]}: $fault: $*"$'\n'"$(<../said)"; }

# The fault has struck. judge STATE:STATUS...: one of these holds, and a rerun finishes the job.
judge() {
  local found=mixed
  case $(state) in
    "$old") found=old ;;
    "$new") found=new ;;
    # The spec comes last, and its link list alone means nothing.
    "$(grep -v ' ./adopted.yaml$' <<<"$new")") found=old ;;
  esac
  [[ " $* " == *" $found:$status "* ]] || refute "exit $status leaves a $found state"
  ((status == 137)) || [[ -z $(left_over) ]] || refute "it leaves $(left_over)"
  ((status != 130)) || ((++interruptions))
  if [[ $found == old || -n $(left_over) ]]; then
    run >/dev/null
    ((status == usual)) || refute "the rerun exits with $status"
    [[ $found == new || $(state) == "$new" ]] || refute "the rerun writes something else"
    [[ -z $(left_over) ]] || refute "the rerun leaves $(left_over)"
  fi
  restore
}

restore() { find . -mindepth 1 -delete && cp -a ../old/. .; }
said() { [[ $(<../said) == *error:*"$1"*fix:* ]] || refute "it does not say '$1'"; }

try_disks() {
  local pages
  for pages in 0 2; do
    fault="$pages free pages"
    # A size of 0 would mean no limit.
    echo >.filler
    mount -o "remount,size=$(($(df -k --output=used . | tail -1) + 4 * pages))k" .
    run >/dev/null
    mount -o remount,size=64m .
    rm .filler
    ((status != 3 && pages > 0)) || said 'no space left'
    judge old:3 "new:$usual"
  done
  fault="a read-only disk"
  mount -o remount,ro .
  run >/dev/null
  mount -o remount,rw .
  said 'read-only'
  judge old:3
}

try_standard_output() {
  fault="a full standard output"
  run >/dev/full
  said 'no space left'
  judge new:3
  fault="a closed pipe"
  run >&"$closed_pipe"
  [[ $(<../said) != *error:* ]] || refute "it is not silent"
  judge new:3
}

# At the first and the last of each kind of call that changes the disk.
try_signals() {
  local count call nth
  while read -r count call; do
    fault="Ctrl-C at $call"
    run strace -o /dev/null -e "trace=$call" -e "inject=$call:signal=INT:when=1" >/dev/null
    judge old:130 "new:$usual"
    for nth in $(printf '%s\n' 1 "$count" | uniq); do
      fault="kill -9 at $call number $nth"
      run strace -o /dev/null -e "trace=$call" -e "inject=$call:signal=KILL:when=$nth" >/dev/null
      judge old:137 new:137
    done
  done < <(grep -E '^[a-z]' ../calls | grep -vE '^write\(2,|ENOENT' | cut -d'(' -f1 | sort | uniq -c)
}

exec {closed_pipe}> >(:)
wait $!
mkdir ../copy
interruptions=0
while IFS='|' read -r -u 3 usual earlier command; do
  find . -mindepth 1 -delete
  fault="no fault"
  read -ra words <<<"$earlier"
  [[ -z $earlier ]] || run >/dev/null
  old=$(state)
  rm -rf ../old && cp -a . ../old
  read -ra words <<<"$command"
  run strace -o ../calls -e 'trace=/^(write|pwrite64|rename.*|unlink.*)$' >/dev/null
  new=$(state)
  [[ $status == "$usual" && $new != "$old" ]] || refute "exit $status, or nothing written"
  restore
  try_disks
  try_standard_output
  try_signals
  echo "ok $command"
done 3<<<"$cases"
((interruptions > 10)) || fail "Ctrl-C stopped only $interruptions runs"

# A read-only folder is found before the work, which here would take hours.
words=(simulate "$spec" --engine packet --size 256G -o out)
fault="a read-only disk"
mount -o remount,ro .
run timeout 600 >/dev/null
said 'cannot write there'
