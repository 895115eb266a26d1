#!/usr/bin/env bash
# collect.sh only reads, the scripts pass shellcheck, and the Kubernetes job runs under a mock mpirun.
set -euo pipefail
export LC_ALL=C
: "${RAILFAB:?set it to the railfab program}"
# shellcheck source=tests/lab/lab.sh
source tests/lab/lab.sh
# shellcheck source=tests/collect/mocks.sh
source tests/collect/mocks.sh
require_programs shellcheck jq yq
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
make_mock_server "$work"
cd "$work"
cat >spec.yaml <<END
servers: {count: 4, gpus: 2, nics: 2, nic_speed: 400G}
backend: {topology: rail-optimized, switch: {ports: 4, speed: 400G}}
hosts: {interfaces: [eth10, eth2]}
END
"$RAILFAB" collect spec.yaml -o slurm >/dev/null 2>&1
"$RAILFAB" collect spec.yaml -o kit --scheduler kubernetes --image 'tests:1"{x}' --hosts 'gpu[001-003]' >/dev/null 2>&1
shellcheck kit/*.sh slurm/{submit,settings}.sh
echo "ok shellcheck"

# With nothing else on the path, a command that is not listed here cannot have run.
mkdir alone
ln -s "$work"/bin/* alone/
for tool in ip show sonic-cfggen nv ibdev2netdev; do ln -s "$(readlink bin/lspci)" "alone/$tool"; done
for tool in awk cat cut date grep sed timeout tr uname; do ln -s "$(command -v $tool)" alone/; done
sed 's|:/usr/sbin:/sbin||' kit/collect.sh >alone.sh
find sys kit -type f -printf '%p %T@\n' >files-before
for phase in state before after; do
  PATH=$work/alone /bin/sh alone.sh $phase leaf01 >$phase.txt
done
! grep 'not found' state.txt before.txt after.txt || fail "collect.sh runs an unlisted command"
same "files after collect.sh" "$(<files-before)" "$(find sys kit -type f -printf '%p %T@\n')"
reads='nvidia-smi topo -m|numactl -H|lspci -D -vv|(ibstat|ibv_devinfo|ibdev2netdev|show_gids) '
reads+='|ethtool (-[iS] )?eth[0-9]+|mlnx_qos -i eth[0-9]+|mlxlink -d mlx5_[0-9]+ -c -m|lldpctl -f keyvalue'
reads+='|ip -json (address show|route show table all|nexthop show)|vtysh -c show [a-z6 ]+ json|show [a-z -]+'
reads+='|vtysh -c show running-config|sonic-cfggen -d --print-data|nv config show'
same "commands that may write" "" "$(grep -Evx "$reads" questions || true)"
same "tools asked" 16 "$(cut -d ' ' -f 1 questions | sort -u | wc -l)"
same "what is read back" "ethtool ethtool-S frr-config host-facts lspci-vv nvue-config rdma-counters sonic-config" \
  "$(documents 'map(.kind) | unique | join(" ")' state.txt before.txt)"
! grep hush state.txt || fail "a secret leaves the switch"
! grep -E 'rx0_packets|ch12_poll|Control' state.txt before.txt || fail "unread lines are kept"
! sh kit/collect.sh state 'a b' 2>/dev/null || fail "a name with a space is taken"
echo "ok collect.sh only reads"

# The first two NICs are in one subnet.
for nic in 10:a1 2:a2 5:b1; do
  echo "0000:0000:0000:00${nic#*:}" >"sys/class/infiniband/mlx5_${nic%:*}/node_guid"
done
echo InfiniBand | tee sys/class/infiniband/*/ports/1/link_layer >/dev/null
same "subnets" "mlx5_10 mlx5_5" "$(sh kit/collect.sh subnet | sed -n 's/^\$ ibnetdiscover -C //p' | xargs)"
echo Ethernet | tee sys/class/infiniband/*/ports/1/link_layer >/dev/null

cat >bin/mock-ssh <<'END'
#!/bin/sh
[ "$1" != spine02 ] && shift && exec "$@"
END
chmod +x bin/mock-ssh
same "gather.sh" "gather.sh: nothing came from spine02" "$(RAILFAB_SSH=mock-ssh bash kit/gather.sh before 2>&1)"
same "a switch's label" "host=leaf03 phase=before" "$(head -n 1 evidence/leaf03/before.txt | cut -d ' ' -f 2,3)"
[[ ! -e evidence/spine02/before.txt ]] || fail "an empty file stands for spine02"
echo "ok each subnet is listed once, and gather.sh names the switch that does not answer"

# shellcheck disable=SC2016 # for jq
same "the MPIJob" 'MPIJob 3 2 tests:1"{x} gpu001,gpu002,gpu003' "$(yq -r '.spec.mpiReplicaSpecs.Worker as $worker |
  $worker.template.spec | [$worker.replicas, (.containers[0] | .resources.limits["nvidia.com/gpu"], .image),
  (.affinity | .. | .values? // empty | join(","))] | "MPIJob " + join(" ")' kit/mpijob.yaml)"

# Kubernetes has put the workers on the servers in reverse.
printf 'worker-%s slots=2\n' 3 2 1 >hostfile
cat >bin/mpirun <<'END'
#!/usr/bin/env bash
export MOCK_RANKS=$2.servers
sed 's/worker-/gpu00/' "$2" >"$MOCK_RANKS"
mapfile -t servers <"$MOCK_RANKS"
while [[ $1 != plm_rsh_args ]]; do shift; done
for rank in "${!servers[@]}"; do
  [[ $* != *railfab-server* ]] || { echo "$rank ${servers[rank]}" && continue; }
  OMPI_COMM_WORLD_RANK=$rank "${@:3}" &
  tasks+=($!)
done
for task in "${tasks[@]}"; do wait "$task" || exit; done
END
chmod +x bin/mpirun
export OMPI_MCA_orte_default_hostfile=$work/hostfile
gzip kit/plan.txt
bash kit/run-tests.sh perftest pair >log
same "pairs" 6 "$(documents 'map(select(.kind == "nccl-tests" and .ranks == 2)) | length' evidence/tests/pair-*)"
grep -q '^ib_write_bw 0 gpu001 .* -d mlx5_10 -F -x 3 --tclass=106 .* worker-2$' calls ||
  fail "rail 0 is not the NIC of its interface, or the client does not call the worker: $(<calls)"
echo "ok the Kubernetes job finds its workers"

rm -r sys/class/{net/eth2,infiniband/mlx5_2,infiniband/mlx5_5}
! bash kit/run-tests.sh uplinks >log 2>&1 || fail "a missing NIC goes unnoticed"
grep -q 'has 1 Ethernet devices.*hosts.rdma_devices' evidence/tests/uplinks-001.txt || fail "$(<log)"
echo "ok a server that lacks a NIC is not tested on the wrong one"
