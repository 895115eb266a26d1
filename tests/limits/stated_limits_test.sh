#!/usr/bin/env bash
# The limits of docs/limits.md, in 1 GiB of address space. At one, a command works. Just past it,
# the command names the limit and a fix.
set -euo pipefail
export LC_ALL=C
: "${RAILFAB:?set it to the railfab program}"
# shellcheck source=tests/lab/lab.sh
source tests/lab/lab.sh
require_programs jq
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

small=$'servers: {count: 2}\nbackend: {switch: {ports: 64, speed: 400G}}\n'
echo "$small" >s.yaml
# lines COUNT FORMAT: with the numbers from 1.
lines() { seq -f "$2" "$1"; }
# padded BYTES TEXT
padded() { printf '%s#%*s\n' "$2" $(($1 - ${#2} - 2)) ''; }
for over in 0 1; do
  padded $((2 ** 20 + over)) "$small" >"size$over.yaml"
  padded $((2 ** 20 + over)) $'NCCL_PXN_DISABLE=1\n' >"size$over.env"
  { echo "${small/2/256}tenants:" && lines $((255 + over)) %03g | sed 's/.*/- {name: t&, servers: gpu&}/'; } >"tenants$over.yaml"
  { echo "${small}extra_config:" && lines $((4096 + over)) '- {file: frr.conf, lines: "! %g"}'; } >"rules$over.yaml"
  { echo jobs: && lines $((256 + over)) '- {name: j%g, kind: collective, collective: all_reduce, size: 1M, hosts: gpu001}'; } >"jobs$over.yaml"
  echo "jobs: [{kind: collective, name: a, collective: all_reduce, size: 1M, repeat: $((1000000 + over))}]" >"repeat$over.yaml"
  printf 'src,dst,bytes,start_us\n0,8,1,%s\n' $((10 ** 12 + over)) >"late$over.csv"
done
for mebibytes in 16 64 256; do
  truncate -s $((mebibytes * 2 ** 20 + 1)) "over$mebibytes"
done
echo "name: $(lines 17 '[%g,' | tr -d '\n')$(lines 17 %g | sed 's/.*/]/' | tr -d '\n')" >deep.yaml
{ echo 'a0: &a0 [1, 1]' && for i in {1..15}; do echo "a$i: &a$i [*a$((i - 1)), *a$((i - 1)), *a$((i - 1))]"; done; } >aliases.yaml
echo 'jobs: [{kind: collective, name: a, collective: alltoall, size: 1G}]' >alltoall.yaml
echo 'jobs: [{kind: collective, name: a, collective: all_reduce, size: 1M, repeat: 99, late: {rank: 0, by: 36000s}}]' >late.yaml
padded $((2 ** 24 + 2 ** 20)) '' | tr ' ' x >long-line.txt

{ echo '{"a": [' && lines 66000 "\"%01024g\"," && echo '1]}'; } >long.json
lines 200010 $'PING 192.0.2.1 (192.0.2.1) 56(84) bytes of data.\n[%g.1] 64 bytes from 192.0.2.1: icmp_seq=1 ttl=62 time=0.051 ms' >documents.txt
lines 65537 "gpu%g: CA 'mlx5_0'" >hosts.txt

# try ARGUMENTS: sets `status`. The limit on CPU time is only there to end a hang.
try() {
  local words
  read -ra words <<<"$1"
  status=0
  (ulimit -v $((2 ** 20)) -t 300 && exec "$RAILFAB" "${words[@]}" --json >answer 2>said) || status=$?
}

while read -r -u 3 arguments; do
  try "$arguments"
  ((status == 0)) || fail "$arguments: exit $status: $(<said)"
done 3<<END
design size0.yaml
design tenants0.yaml
render rules0.yaml -o out --target frr
design s.yaml --set servers.gpus=128 --set servers.nics=64
design s.yaml --set backend.switch.ports=8192
design s.yaml --set backend.tiers=4 --set backend.switch.ports=16
simulate s.yaml --env-file size0.env
simulate s.yaml --qps 128 --threads 1024
simulate s.yaml --workload jobs0.yaml
simulate s.yaml --workload repeat0.yaml
simulate s.yaml --engine packet --flows late0.csv
compare s.yaml --vary qps=$(seq -s, 128) --vary pxn=on,off --collective all_reduce --trials 1
END
echo "ok at the limits"

servers="--set servers.count"
while IFS='|' read -r -u 3 exit_code limit arguments; do
  try "$arguments"
  ((status == exit_code)) || fail "$arguments: exit $status: $(<said)"
  jq -e --arg limit "$limit" '.errors[0] | (.cause + .fix | contains($limit)) and .fix != null' \
    answer >/dev/null || fail "$arguments: no '$limit' with a fix in: $(<said)"
done 3<<END
2|1 MiB|design size1.yaml
2|16 levels|design deep.yaml
2|100,000|design aliases.yaml
2|1,048,576|design s.yaml $servers=131073
2|1,000,000|design s.yaml $servers=1000001 --set servers.gpus=1 --set backend.topology=torus --set backend.torus.servers_per_switch=1
2|33,554,432|design s.yaml $servers=131072 --set servers.nics=64 --set backend.planes=8 --set backend.switch.ports=512
2|128|design s.yaml --set servers.gpus=129
2|64|design s.yaml --set servers.nics=65
2|8192|design s.yaml --set backend.switch.ports=8193
2|4|design s.yaml --set backend.tiers=5
2|255|design tenants1.yaml
2|4,096|design rules1.yaml
2|16 MiB|design s.yaml --set catalog.prices=over16
2|16 MiB|design s.yaml --set inventory.file=over16
2|64 MiB|design s.yaml --set infiniband.guids=over64
2|256 MiB|design s.yaml --set backend.topology=custom --set backend.links=over256
2|256 MiB|simulate s.yaml --flows over256
2|256 MiB|simulate s.yaml --against over256
2|64 MiB|build s.yaml -o out --attach over64
2|1 MiB|simulate s.yaml --env-file size1.env
2|128|simulate s.yaml --qps 129
2|1000000|simulate s.yaml --trials 1000001
2|1024|simulate s.yaml --threads 1025
2|10000|tune s.yaml --tries 10001
2|256|compare s.yaml --vary qps=$(seq -s, 86) --vary lb=ecmp,spray,srv6
2|256|simulate s.yaml --workload jobs1.yaml
2|1000000|simulate s.yaml --workload repeat1.yaml
2|16,777,216|simulate s.yaml $servers=520 --workload alltoall.yaml --pxn off
2|268,435,456|simulate s.yaml $servers=2049 --collective alltoall --pxn off
2|8,388,608|simulate s.yaml $servers=363 --collective alltoall --pxn off --lb srv6
2|8,388,608|paths s.yaml $servers=363 --collective alltoall --pxn off
2|4,194,304|simulate s.yaml $servers=257 --collective alltoall --pxn off --engine packet
2|2,147,483,647|simulate s.yaml --engine packet --size 65536G
2|1e+12|simulate s.yaml --flows late1.csv
2|30 days|simulate s.yaml --engine packet --workload late.yaml
2|16,384|place s.yaml $servers=16385 --set servers.gpus=1
1|49,151|render s.yaml -o out $servers=6144 --set backend.technology=infiniband --target opensm
1|57,343|paths s.yaml $servers=60000 --set servers.gpus=1 --set backend.topology=torus --set backend.torus.servers_per_switch=1 --servers 2
1|7,680|paths s.yaml --set backend.switch.ports=8192 --set backend.tiers=2
2|16 MiB|parse long-line.txt
2|64 MiB|parse long.json
2|200,000|parse documents.txt
2|65,536|parse hosts.txt
2|year|diagnose s.yaml --before now-400d --after now
END
echo "ok past the limits"
