#!/usr/bin/env bash
# A sweep under srun and sbatch, on a real Slurm of four nodes inside namespaces.
set -euo pipefail
: "${RAILFAB:?set it to the railfab program}"
# shellcheck source=tests/lab/lab.sh
source tests/lab/lab.sh
# shellcheck source=tests/sweep/study.sh
source tests/sweep/study.sh
require_programs slurmctld slurmd srun sbatch munged mpirun jq sqlite3 pgrep ip
[[ -f $(dirname "$RAILFAB")/librailfab-mpi.so ]] || skip "railfab was built without Open MPI"
enter_sandbox "$@"
cd "$lab"
export TMPDIR=$lab
start_slurm "TmpFS=$lab/tmp-%n"
mkdir tmp-gpu00{1..4}
srun=(timeout "$patience" srun)
sweep=("$RAILFAB" sweep study.yaml --threads 1 --json -o)
write_study
same "without Slurm" 0 "$(status_of "${sweep[@]}" alone)"

same "tasks that MPI cannot join" 3 "$(status_of "${srun[@]}" --nodes 2 "${sweep[@]}" spread)"
says "add --mpi=pmix to srun"
[[ ! -e spread ]] || fail "a refused launch leaves a folder"

srun --mpi=pmix --nodes 2 "${sweep[@]}" spread >out 2>err &
job=$!
until has_more_than 0 spread; do kill -0 "$job" || fail "$(<err)"; done
scancel --user root
! wait "$job" || fail "a cancelled job succeeds"
eventually "scancel ends every worker" none_is_left
kept=$(saved spread)

same "three nodes" 0 "$(status_of "${srun[@]}" --mpi=pmix --nodes 3 "${sweep[@]}" spread)"
says "Points by rank:( [1-9][0-9]*){3}$"
same "points reused" "$kept" "$(jq .reused out)"
same_results spread
echo "ok ($SECONDS s) three nodes resume the job of two, and give what one process does"

sbatch --quiet --ntasks 2 --output batch.json --error err --wrap "$(printf '%q ' "${sweep[@]}" spread)"
eventually "a batch script is no launch" grep -q '"reused": 80' batch.json
says "on 1 worker;"
