#!/usr/bin/env bash
# The test plan and a drill on a real Slurm of four nodes inside namespaces, with mocks for the tools.
set -euo pipefail
export LC_ALL=C
: "${RAILFAB:?set it to the railfab program}"
# shellcheck source=tests/lab/lab.sh
source tests/lab/lab.sh
# shellcheck source=tests/collect/mocks.sh
source tests/collect/mocks.sh
require_programs slurmctld slurmd srun sbatch munged jq ip vtysh
enter_sandbox "$@"
make_mock_server "$lab"
cd "$lab"
export RAILFAB_LAUNCH_FLAGS=--mpi=none RAILFAB_HOLD_S=1
start_slurm MpiDefault=none

cat >spec.yaml <<END
servers: {count: 4, gpus: 2, nics: 2, nic_speed: 400G}
backend: {topology: rail-optimized, switch: {ports: 4, speed: 400G}}
acceptance: {soak: 1s}
END
"$RAILFAB" collect spec.yaml -o kit >/dev/null 2>&1

scontrol update NodeName=gpu003 State=DRAIN Reason=test
! bash kit/submit.sh --idle 2>refusal || fail "--idle takes a drained server"
grep -qx 'gpu003 drain' refusal || fail "$(<refusal)"
scontrol update NodeName=gpu003 State=UNDRAIN
eventually "--idle refuses a server that is not idle" all_idle

bash kit/submit.sh --idle >/dev/null
eventually "the job ends" grep -qsE '^done|^run-tests.sh' kit/railfab-1.log
grep -q ^done kit/railfab-1.log || fail "$(cat kit/railfab-1.log kit/evidence/tests/*-001.txt)"
cd kit/evidence
same "snapshots" "$(echo gpu00{1..4}/{after,before,state}.txt)" "$(echo gpu*/*)"
# The plan's rows and the evidence name the same servers, in the same order.
for stage in pair cross uplinks; do
  same "$stage" "$(sed -n "s/^$stage [0-9]* [0-9] [0-9] //p" ../plan.txt)" \
    "$(documents '.[].hosts | join(" ")' tests/$stage-*)"
done
same "groups" "4 4 8 8" "$(documents 'map(select(.kind == "nccl-tests").ranks) | join(" ")' tests/group-*)"
same "the largest size" 1073741824 "$(documents 'map(.rows[-1].size_bytes) | min' tests/{pair,group,soak}-*)"
same "perftest's runs, three for each NIC" 24 "$(documents length tests/perftest-*)"
grep -qx '#railfab test=soak seconds=[1-9][0-9]*' tests/soak-001.txt || fail "the soak has no length"
grep -q '^\$ NCCL_ALGO=Ring .*NCCL_IB_TC=106 .*all_reduce_perf' tests/pair-001.txt ||
  fail "a pair's log does not tell its settings"
same "the NICs and GPUs of the rails" "hca==mlx5_10 gpu=1 hca==mlx5_2 gpu=0" \
  "$(grep -o 'hca==.* gpu=.' "$lab/calls" | sort -u | xargs)"
echo "ok ($SECONDS s) the job runs the plan, and its evidence reads back"

# The operator takes the link down when asked, and routing recovers in a second.
operator() {
  until grep -qs 'ip link set dev swp3 down' "$lab/drill.log"; do sleep 0.05; done
  touch "$lab/down"
  until grep -q ^died "$lab/calls"; do sleep 0.05; done
  sleep 1 && rm "$lab/down"
  until [[ $(grep -c ^steps "$lab/calls") -gt 1 ]]; do sleep 0.05; done
  printf '\n\n'
}
bash ../submit.sh drill uplink >"$lab/drill.log" 2>&1 < <(operator) || fail "$(<"$lab/drill.log")"
grep -qE '^#railfab test=drill drill=uplink target=leaf01:swp3 failed=[0-9.]+ restored=[0-9.]+$' tests/drill-uplink.txt ||
  fail "$(head -n 1 tests/drill-uplink.txt)"
same "what the drill timed" "ping ping ping ping ping ping job-steps" \
  "$(documents 'map(.kind) | join(" ")' tests/drill-uplink.txt)"
grep -q 'NCCL failure' ../drill-uplink.log || fail "the job did not die"
! grep 'NCCL failure' tests/drill-uplink.txt || fail "half a row counts as a step"
same "outages seen" 7 \
  "$(documents 'map(select(.longest_gap_s >= 0.5)) | length' tests/drill-uplink.txt)"
"$RAILFAB" commission "$lab/spec.yaml" . --set acceptance.routing_recovery=0.5s --json >"$lab/verdict" 2>/dev/null || true
same "the drill, as judged" "slow_rerouting leaf01 swp3" \
  "$(jq -r '.findings[] | select(.code | test("rerouting|drill")) | "\(.code) \(.where.device) \(.where.port)"' "$lab/verdict")"
eventually "a drill outlasts its job's death, and leaves nothing running" all_idle
