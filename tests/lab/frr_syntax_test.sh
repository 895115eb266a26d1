#!/usr/bin/env bash
# FRR's parser accepts the examples' frr.conf files, and a shell loads nccl.env.
set -euo pipefail
export LC_ALL=C
: "${RAILFAB:?set it to the railfab program}"
# shellcheck source=tests/lab/lab.sh
source "$(dirname "$0")/lab.sh"
require_programs vtysh

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# With its own config folder, a dry run needs no access to /etc/frr.
touch "$work/vtysh.conf"
parses() { VTYSH_HISTFILE=/dev/null vtysh --config_dir "$work" --dryrun -f "$1"; }

first_and_last_of_each_role() {
  devices name fabric role asn | awk '$4 != "-" { role = $2 " " $3; if (!(role in last)) print $1
    last[role] = $1 } END { for (role in last) print last[role] }' | sort -u
}

# loaded NAME: what a program sees after nccl.env is loaded as its header says.
loaded() {
  # shellcheck disable=SC2016  # The inner shell expands these.
  env -i sh -ec 'set -a; . "$1"; set +a; printenv "$2"' - "$out/configs/nccl.env" "$1"
}

for spec in examples/*.yaml; do
  out=$work/$(basename "$spec" .yaml)
  "$RAILFAB" build "$spec" -o "$out" --trials 1 >"$work/log" 2>&1 || fail "$spec: $(<"$work/log")"
  loaded NCCL_PXN_DISABLE >/dev/null || fail "$spec: nccl.env does not load"
  if [[ $spec == examples/h100-256.yaml ]]; then
    mapfile -t names < <(switches)
    same "switches of $spec" 12 "${#names[@]}"
  else
    mapfile -t names < <(first_and_last_of_each_role)
  fi
  for name in "${names[@]}"; do
    parses "$out/configs/$name/frr.conf" || fail "$spec: FRR rejects the config of $name"
  done
  echo "ok $spec: ${#names[@]} configs parse"
done

sed 's/maximum-paths/maximum-roads/' "$work/h100-256/configs/leaf01/frr.conf" >"$work/broken.conf"
if parses "$work/broken.conf" >"$work/log" 2>&1 || ! grep -q maximum-roads "$work/log"; then
  fail "the dry run does not reject a broken line: $(<"$work/log")"
fi
echo "ok a broken config is rejected"

out=$work/nccl
"$RAILFAB" build - -o "$out" >"$work/log" 2>&1 <<END || fail "$(<"$work/log")"
version: 1
servers: {count: 2, gpus: 2, nics: 2, nic_speed: 400G}
backend: {topology: rail-optimized, switch: {ports: 8, speed: 400G}}
nccl:
  version: 2.20
  env:
    NCCL_IB_QPS_PER_CONNECTION: 4
    NCCL_IB_HCA: "=mlx5_0:1,mlx5_1:1"
    NCCL_SOCKET_IFNAME: ^docker,lo
    NCCL_DEBUG_FILE: /var/log/nccl.%h.%p
END
while read -r name value; do
  same "$name" "$value" "$(loaded "$name")"
  same "lines that set $name" 1 "$(grep -c "^$name=" "$out/configs/nccl.env")"
done <<END
NCCL_IB_QPS_PER_CONNECTION 4
NCCL_IB_HCA =mlx5_0:1,mlx5_1:1
NCCL_SOCKET_IFNAME ^docker,lo
NCCL_DEBUG_FILE /var/log/nccl.%h.%p
NCCL_PXN_DISABLE 0
NCCL_IB_TC 106
NCCL_IB_GID_INDEX 3
END
echo "ok nccl.env holds what the spec asks for"
