#!/usr/bin/env bash
# The prolog and the epilog of examples/slurm, on a real Slurm of four nodes inside namespaces.
set -euo pipefail
export LC_ALL=C
: "${RAILFAB:?set it to the railfab program}"
# shellcheck source=tests/lab/lab.sh
source "$(dirname "$0")/lab.sh"
require_programs slurmctld slurmd srun sbatch munged jq ip
enter_sandbox "$@"
cp -r examples/slurm "$lab/hooks"
cd "$lab"

cat >cluster.yaml <<END
version: 1
name: lab
servers: {count: 4, gpus: 2, nics: 2, nic_speed: 400G, names: "gpu[001-004]"}
backend: {topology: fat-tree, switch: {ports: 4, speed: 400G}}
END
cat >>hooks/railfab.conf <<END
railfab='$RAILFAB' spec=$lab/cluster.yaml state=$lab/jobs.db log=$lab/hooks.log
apply=(dd status=none conv=notrunc oflag=append of=$lab/changes.json)
END

# soon WHAT COMMAND...
soon() {
  local deadline=$((SECONDS + patience))
  until "${@:2}"; do
    ((SECONDS < deadline)) || fail "$1: $(tail -n 20 ./*.log)"
    sleep 0.05
  done
}
logged() { grep -qs "job $1" hooks.log; }
listed() { "$RAILFAB" jobs list cluster.yaml --state jobs.db --routes --json; }
# What headends hold that followed every change, and what the state says that they should.
installed() {
  jq -sc 'map([.add, .remove] | map(map(del(.job)))) |
    reduce .[] as [$add, $remove] ([]; . + $add - $remove) | unique' changes.json
}
wanted() { listed | jq -c '.routes | map(del(.job)) | sort'; }

start_slurm "PrologSlurmctld=$lab/hooks/prolog" "EpilogSlurmctld=$lab/hooks/epilog"

srun --nodelist 'gpu[001,003]' --nodes 2 sleep 600 2>/dev/null &
soon "job 1 is not admitted" logged '1: admit done'
srun --nodelist 'gpu[002,004]' --nodes 2 --comment railfab=alltoall \
  "$RAILFAB" jobs list cluster.yaml --state jobs.db --json >seen.json
same "what job 2 sees as it starts" '[["1","gpu001","gpu003"],["2","gpu002","gpu004"]]' \
  "$(jq -sc '.[0].jobs | map([.name] + .servers)' seen.json)"
soon "job 2 is not released" logged '2: release done'
same "jobs with routes" '["1"]' "$(listed | jq -c '.routes | map(.job) | unique')"
same "routes while job 1 runs" "$(wanted)" "$(installed)"
echo "ok a job's paths are there before it starts, and go when it ends"

scancel 1
soon "job 1 is not released" logged '1: release done'
same "routes after scancel" '[] []' "$(wanted) $(installed)"
echo "ok a cancelled job is released"

"$RAILFAB" jobs admit cluster.yaml stale --state jobs.db --hosts 'gpu[001-002]' --json >>changes.json
srun --nodes 4 true
soon "job 3 is not released" logged '3: release done'
same "routes after a missed epilog" '[] []' "$(wanted) $(installed)"
echo "ok a job whose epilog was missed is replaced"

# flows_for COMMENT: what the prolog plans for a job with that comment.
flows_for() {
  SLURM_JOB_ID=by-hand SLURM_JOB_NODELIST='gpu[001-004]' SLURM_JOB_COMMENT=$1 hooks/prolog
  listed | jq -c '.jobs | map(.flows)'
}
same "railfab=OFF" '[]' "$(flows_for 'x,railfab=OFF')"
alltoall=$(flows_for railfab=alltoall)
[[ $(flows_for '') != "$alltoall" ]] || fail "the comment chooses nothing"
same "another spelling" "$alltoall" "$(flows_for 'Railfab=All-To-All; x')"
echo "ok a comment's case and hyphens do not matter"

echo garbage >jobs.db
same "a job while the state is damaged" ran "$(srun --nodes 1 echo ran)"
soon "the failure is not logged" logged '4: release failed'
soon "a node is drained" all_idle
echo "ok a failing railfab stops no job and drains no node"
