#!/usr/bin/env bash
# A user who is refused raises `ulimit -v` to what the message asks for. The run must then work or,
# at a later step, be refused again; and what it asked for must be near its measured peak.
set -euo pipefail
export LC_ALL=C
: "${RAILFAB:?set it to the railfab program}"
# shellcheck source=tests/lab/lab.sh
source tests/lab/lab.sh
require_programs /usr/bin/time
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cat >s.yaml <<END
servers: {count: 64}
backend: {switch: {ports: 64, speed: 400G}}
END
echo 'jobs: [{kind: collective, name: a, collective: alltoall, size: 1G}]' >alltoall.yaml
# flows COUNT: of unequal sizes, which all start at once.
flows() {
  awk -v count="$1" 'BEGIN { print "src,dst,bytes"
    for (i = 0; i < count; i++) print i % 512 "," (i + 8 + int(i / 512) % 490) % 512 "," 4096 + i % 7 * 512 }'
}
flows 100000 >flows.csv

# within MIB ARGUMENT...: sets `status`. Small stacks keep the number of cores out of it.
within() {
  status=0
  (ulimit -v $(($1 * 1024)) -s 512 && exec /usr/bin/time -f %M -o peak "$RAILFAB" "${@:2}" >answer 2>said) ||
    status=$?
}
peak() { echo $(($(tail -1 peak) / 1024)); }

# The libraries alone take this much, give or take.
for ((least = 16; least < 1024; least += 4)); do
  within "$least" design s.yaml
  ((status != 0)) || break
done
idle=$(peak)

pairs="s.yaml --collective alltoall --pxn off"
while read -r -u 3 -a words; do
  # Room for the fabric, which is not estimated.
  cap=$((least + 24))
  needed=0
  while within "$cap" "${words[@]}" && ((status != 0)); do
    [[ $status == 3 && $(<said) =~ needs\ about\ ([0-9]+)\ MiB.*leaves\ it\ ([0-9]+)\ MiB.*fix: ]] ||
      fail "${words[*]}: in $cap MiB it was let through, and exits with $status: $(<said)"
    needed=${BASH_REMATCH[1]}
    cap=$((cap + needed - BASH_REMATCH[2] + 1))
  done
  used=$(($(peak) - idle))
  echo "asked for $needed MiB and used $used: ${words[*]}"
  ((needed > 0 && needed <= 3 * used)) || fail "that is too far apart"
done 3<<END
simulate s.yaml --flows flows.csv --explain off
simulate s.yaml --flows flows.csv --explain off --lb spray --json
simulate s.yaml --workload alltoall.yaml --pxn off --trials 1
simulate s.yaml --set servers.count=4096 --explain off --trials 2
simulate $pairs --lb srv6 --explain off
simulate $pairs --engine packet --size 1M --servers 32
simulate s.yaml --engine packet --size 4M --lb spray --set servers.count=256
simulate $pairs --engine packet --size 8M --servers 8 --lb nic-spray -o packets
paths $pairs
paths $pairs --servers 32 --json
paths $pairs --servers 8 --lb srv6-spray -o paths
render $pairs --servers 32 --headend nic -o out
jobs admit $pairs --servers 32 a --state jobs.db
END

# Fewer trials run at once where not all fit, with the same result.
trials=(simulate s.yaml --flows flows.csv --explain off --trials 2 --threads 2)
within 4096 "${trials[@]}"
mv answer unlimited
within $((least + 80)) "${trials[@]}"
cmp answer unlimited || fail "with little memory: $(<said)"

# Where nothing is estimated, memory may end at any allocation.
refusals=0
for ((cap = least; cap < least + 60; cap += 3)); do
  within "$cap" build s.yaml --set servers.count=16 --trials 1 -o "out$cap" --json
  ((status != 0)) || break
  [[ $status == 3 && $(<answer) == *'"out_of_memory"'* && ! -e out$cap/design.json ]] ||
    fail "build in $cap MiB exits with $status: $(<said)"
  ((++refusals))
done
((refusals > 0)) || fail "build never ran out of memory"
echo "ok build ran out of memory cleanly in $refusals places"
