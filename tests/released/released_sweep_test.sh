#!/usr/bin/env bash
# A study and a stopped sweep of release 0.1 still open, and the sweep resumes.
set -euo pipefail
: "${RAILFAB:?set it to the railfab program}"
# shellcheck source=tests/lab/lab.sh
source tests/lab/lab.sh
require_programs jq sqlite3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp tests/released/0.1/sweep/* "$work"
cd "$work"

ask() { sqlite3 results.db "$1"; }
old="SELECT * FROM points WHERE id = '$(ask 'SELECT id FROM grid WHERE point = 1')'"
before=$(ask "$old")
# Another version keeps that point, but predicts it anew.
reusable=$(ask "$old AND inputs LIKE '$("$RAILFAB" --version)' || char(10) || '%'" | grep -c '|done|' || true)

"$RAILFAB" sweep study.yaml -o . --json >answer 2>said || (($? == 1)) || fail "$(<said)"
same "done, failed and reused" "[2,2,$reusable]" "$(jq -c '[.done, .failed, .reused]' answer)"
same "the old point" "$before" "$(ask "$old")"
same "a point's labels" '{"design":"thin","fail":"gpu001","workload":"exchange","seed":"2"}' \
  "$(jq -c '.points[3].labels' answer)"
same "the view" "2|done|16|5|1073741824" \
  "$(ask 'SELECT point, status, gpus, switches, max(size_bytes) FROM results WHERE point = 2')"
echo "ok the sweep resumes, with $reusable of its points"
