#!/usr/bin/env bash
# Every command, flag, key, field and column of every release is still there.
set -euo pipefail
export LC_ALL=C
# shellcheck source=tests/lab/lab.sh
source tests/lab/lab.sh
require_programs jq

today=$(tests/released/print_interface.sh)
for record in tests/released/*/interface.txt; do
  dropped=$(comm -23 "$record" - <<<"$today")
  [[ -z $dropped ]] || fail "$record promises what is gone:"$'\n'"$dropped"
  echo "ok $(wc -l <"$record") items of $record"
done
