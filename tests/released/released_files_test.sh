#!/usr/bin/env bash
# The files of release 0.1 still open and mean the same. One of a later format is left untouched.
set -euo pipefail
export LC_ALL=C
: "${RAILFAB:?set it to the railfab program}"
# shellcheck source=tests/lab/lab.sh
source tests/lab/lab.sh
require_programs jq sqlite3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -a tests/released/0.1 "$work/files"
cd "$work/files"

# gives QUERY VALUE ARGUMENT...: what jq finds in the command's JSON.
gives() {
  "$RAILFAB" "${@:3}" --json >../answer 2>../said || (($? == 1)) || fail "${*:3}: $(<../said)"
  same "${*:3}: $1" "$2" "$(jq -c "$1" ../answer)"
}
holds() { grep -qF -- "$2" "$1" || fail "$1 lacks '$2'"; }

gives '[.gpus, (.fabrics | map_values([.tiers[].switches])), .plant.racks]' \
  '[8,{"backend":[2,2],"storage":[1],"frontend":[1],"management":[1]},3]' design spec.yaml -o design
holds design/bom.csv ',38500.00,154000.00,user'
holds design/devices.csv 'top01,backend,spine,2,0,,,64512,172.30.0.17'
gives .output '"configs"' render spec.yaml -o configs --target={frr,hosts,qos,opensm,dhcp,prometheus}
holds configs/nccl.env NCCL_IB_QPS_PER_CONNECTION=2
holds configs/nccl.env NCCL_IB_TC=98
holds configs/nccl.env mlx5_0,mlx5_1
holds configs/leaf01/frr.conf 'log timestamp precision 3'
holds configs/management.csv EX2401A0001
holds configs/opensm/storage/node-name-map 0200000000000b00
holds configs/prometheus/rules.yml released-pod
# 8 GPUs that each fail once in 20 years; half a checkpoint's interval and a restart.
gives '.yearly_loss | [.stops_per_year, .lost_per_stop_s]' '[0.4,1500]' failures spec.yaml
gives '[.paths[].sids[][:9]] | unique' '["fcbb:bb01"]' paths spec.yaml --hosts gpu001,gpu003
gives '[.gpus, .fabrics.backend.technology, .fabrics.backend.links]' '[1,"infiniband",1]' design adopted.yaml
gives '[.flows[] | [.src, .dst, .bytes]]' '[[0,4,1073741824],[1,5,536870912]]' simulate spec.yaml --flows flows.csv --lb spray
gives '[.jobs[] | [.name, .ranks, .repeat]]' '[["ring",4,1],["exchange",4,2]]' simulate spec.yaml --workload workload.yaml
echo "ok the spec, and the files beside it"

jobs=(spec.yaml --state jobs.db)
gives '[.revision, [.jobs[] | [.name, .servers, .headend, .flows]], .outages, (.routes | length), .routes[0].sids]' \
  '[3,[["101",["gpu001","gpu003"],"nic",32],["102",["gpu002","gpu004"],"leaf",32]],[{"name":"top02","kind":"drained"}],36,["fcbb:bb01:1:e004:4:e002:2:fe01"]]' \
  jobs list "${jobs[@]}" --routes
# This reads every stored flow, and finds none to move.
gives '[.add, .remove]' '[[],[]]' jobs repair "${jobs[@]}"
gives '[.revision, (.remove | length)]' '[4,32]' jobs release "${jobs[@]}" 101
echo "ok the job state"

sed -i 's/390.07/300.00/; s/0.046500/0.035763/' evidence/gpu001/perftest.txt
gives '[.waivers[0].scope, (.history | .run, .baseline, [.regressions[] | [.device, .before, .after]])]' \
  '["the failure gate",2,1,[["gpu001",390.07,300],["gpu003",390.07,300]]]' \
  commission spec.yaml evidence --history history.db
echo "ok the history of acceptance"

gives .output '"report"' build spec.yaml -o report --trials 1 --attach={acceptance,explore,packets}.json
for attached in acceptance explore packets; do
  holds report/report.html "$attached.json"
done
echo "ok saved results attach to a report"

gives '[.steps[] | select(.action == "add") | .device]' '["leaf03"]' \
  render spec.yaml --set servers.count=5 --target frr --since output -o grown
cp -a output replaced
echo '! mine' >>replaced/leaf01/frr.conf
gives .gpus 8 design spec.yaml -o replaced
same "what stays of an output folder" replaced/leaf01/frr.conf "$(find replaced -mindepth 2 -type f)"
echo "ok an output folder and its manifest"

# refuses FILE ARGUMENT...
refuses() {
  local before status=0
  before=$(find . -type f -exec sha256sum {} + | sort)
  "$RAILFAB" "${@:2}" >/dev/null 2>../said || status=$?
  ((status == 2)) || fail "${*:2}: exit $status for a later format"
  [[ $(<../said) == *"$1"*error:*version*fix:*newer* ]] || fail "${*:2}: $(<../said)"
  same "${*:2}: the files" "$before" "$(find . -type f -exec sha256sum {} + | sort)"
}
for file in spec workload; do
  sed 's/^version: 1/version: 2\nof_a_later_release: 1/' "$file.yaml" >"later-$file.yaml"
done
for database in *.db; do
  sqlite3 "$database" 'PRAGMA user_version = 1000'
done
sed -i '1i # format 2' output/.railfab-manifest
refuses later-spec.yaml design later-spec.yaml -o design
refuses later-workload.yaml simulate spec.yaml --workload later-workload.yaml
refuses jobs.db jobs release "${jobs[@]}" 102
refuses history.db commission spec.yaml evidence --history history.db
refuses output/.railfab-manifest design spec.yaml -o output
refuses output/.railfab-manifest render spec.yaml --since output -o grown
echo "ok later formats are refused"
