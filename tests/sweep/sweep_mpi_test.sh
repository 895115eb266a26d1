#!/usr/bin/env bash
# A sweep under real Open MPI, inside namespaces.
set -euo pipefail
: "${RAILFAB:?set it to the railfab program}"
# shellcheck source=tests/lab/lab.sh
source tests/lab/lab.sh
# shellcheck source=tests/sweep/study.sh
source tests/sweep/study.sh
! ldd "$RAILFAB" | grep 'lib\(mpi\|pmix\)' || fail "the program itself needs MPI"
require_programs mpirun jq sqlite3 pgrep ip
module=$(dirname "$RAILFAB")/librailfab-mpi.so
[[ -f $module ]] || skip "railfab was built without Open MPI"
enter_sandbox "$@"
cd "$lab"
become_slurm_head
export TMPDIR=$lab
mpirun=(timeout "$patience" mpirun --allow-run-as-root --oversubscribe)
sweep=(sweep study.yaml --threads 1 --json -o)
write_study
same "without MPI" 0 "$(status_of "$RAILFAB" "${sweep[@]}" alone)"
mv out alone.json

# The third rank has another host name, and sees neither the study nor the results.
mkdir elsewhere
cat >elsewhere/start <<'END'
hostname other && cd elsewhere && exec "$@"
END
same "three ranks" 0 "$(status_of "${mpirun[@]}" -n 2 "$RAILFAB" "${sweep[@]}" spread : \
  -n 1 unshare --uts sh elsewhere/start "$RAILFAB" "${sweep[@]}" spread)"
says "80 points on 3 workers in 3 ranks on 2 machines"
says "Points by rank:( [1-9][0-9]*){3}$"
same "what is printed" "$(jq -c 'del(.output)' alone.json)" "$(jq -c 'del(.output)' out)"
same "files of the third rank" start "$(ls elsewhere)"
same_results spread
echo "ok ($SECONDS s) three ranks give what one process does"

mpirun --allow-run-as-root --oversubscribe -n 2 "$RAILFAB" "${sweep[@]}" killed >out 2>err &
launcher=$!
until has_more_than 0 killed; do kill -0 "$launcher" || fail "$(<err)"; done
kill -KILL "$(pgrep --newest --parent "$launcher")"
! wait "$launcher" || fail "mpirun succeeds without one of its ranks"
eventually "a lost rank ends all" none_is_left
kept=$(saved killed)

mkdir -p installed/bin installed/lib/railfab
cp "$RAILFAB" installed/bin/
same "without the module" 3 "$(status_of "${mpirun[@]}" -n 2 installed/bin/railfab "${sweep[@]}" killed)"
says "several ranks need librailfab-mpi.so"
cp "$module" installed/lib/railfab/
same "resumed" 0 "$(status_of "${mpirun[@]}" -n 2 installed/bin/railfab "${sweep[@]}" killed)"
same "points reused" "$kept" "$(jq .reused out)"
same_results killed
echo "ok ($SECONDS s) an installed copy resumes it"

echo "varry: {}" >>study.yaml
same "a mistake" 2 "$(status_of "${mpirun[@]}" -n 3 "$RAILFAB" "${sweep[@]}" wrong)"
same "its messages" "1 unknown_key" "$(grep -c error: err) $(jq -r '.errors[].code' out)"
eventually "a mistake is told once, and ends every rank" none_is_left
