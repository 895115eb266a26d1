#!/usr/bin/env bash
# The patches of `render --since` on real FRR, under pings: a leaf is added and rolled back. With
# OVERLAYS, as in overlay_guest_test.sh, it moves a server between tenants under each, in a guest.
set -euo pipefail
: "${RAILFAB:?set it to the railfab program}"
# shellcheck source=tests/lab/lab.sh
source "${0%/*}/lab.sh"

require_programs /usr/lib/frr/bgpd vtysh ping jq
become_root "$@"

readonly name=change-test-$$
work=$(mktemp -d)
trap '"$RAILFAB" lab down --name "$name" >/dev/null; rm -rf "$work"' EXIT
chmod 755 "$work"
cd "$work"

on() { "$RAILFAB" lab exec --name "$name" "$1" -- "${@:2}" </dev/null; }
quietly() { "$@" >log 2>&1 || fail "$*: $(<log)"; }
reaches() { on "$1" ping -nq -c 1 -W 2 -I "$2" "$3" >/dev/null 2>&1; }
misses() { ! reaches "$@"; }
address() { awk '$1 == "address" { sub("/.*", "", $3); print $3; exit }' "$1/$2/network.sh"; }

# run_steps FOLDER apply|rollback
run_steps() {
  local device script order='.steps[]'
  [[ $2 == apply ]] || order='.steps | reverse[] | . + .rollback'
  while read -r device script; do
    quietly on "$device" sh "$work/$1/$script"
    # vtysh can exit 0 after rejecting a line.
    ! grep -E '^(%|line )|Error|RTNETLINK' log || fail "$script: $(<log)"
  done < <(jq -r "$order"' | "\(.device) \(.script)"' "$1/patches/plan.json")
}

# What FRR and the kernel hold on these devices, whatever the order.
state_of() {
  local device
  for device; do
    # shellcheck disable=SC2016  # The device's shell expands these.
    on "$device" sh -c '
      [ ! -e /run/frr/zebra.pid ] || vtysh -c "show running-config" |
        awk "/^[^ ]/ { top = \$0 } !/^ *(!|exit)/ { print top, \"/\", \$0 }"
      ip -o link show up | grep -oP "^\d+: \K[^:@]+| mtu \d+| master \S+" | tr -d "\n" |
        sed -E "s/(mtu [0-9]+( master [A-Za-z]+[0-9]+(_[a-z]+)?)?)/&\n/g"
      ip -o address show scope global | awk "{ print \$2, \$4 }"
      ip rule; ip route show table all proto boot; ip route show table all proto 201
      ip -6 route show table all proto boot
      for table in "inet railfab_tenants" "ip railfab_paths"; do
        nft list table $table 2>/dev/null || true
      done' | sed "s/^/$device /"
  done | sort
}
has_state() { state_of "${@:2}" | diff "$1" -; }
daemons_of() { for device; do on "$device" sh -c 'cat /run/frr/*.pid'; done; }

# start_pings DEVICE FROM TO: 100 a second on an idle machine, spread over the uplinks by their ids.
start_pings() {
  # shellcheck disable=SC2016
  on "$1" sh -c 'for flow in 1 2 3 4; do
      ping -n -i 0.04 -I "$1" "$2" >/run/ping$flow 2>&1 </dev/null & echo $! >>/run/pings
    done' sh "$2" "$3"
}

# lost_pings DEVICE: the gaps among the replies, up to a reply that comes after this call.
lost_pings() {
  # shellcheck disable=SC2016
  on "$1" timeout "$patience" sh -c 'for flow in 1 2 3 4; do
      before=$(grep -c " bytes from " /run/ping$flow)
      until [ "$(grep -c " bytes from " /run/ping$flow)" -gt $((before + 1)) ]; do sleep 0.1; done
    done
    kill $(cat /run/pings); rm /run/pings
    awk -F "icmp_seq=" "/ bytes from / { got++; last[FILENAME] = \$2 + 0 }
      END { for (flow in last) sent += last[flow]; print sent - got }" /run/ping?'
}
require_no_loss() {
  same "lost pings" 0 "$(lost_pings gpu001)" || fail "$1 drops other traffic"
  echo "ok ($SECONDS s) $1 loses no ping"
}

add_a_leaf() {
  local old=(leaf01 leaf02 spine01 spine02 gpu001 gpu002) new=(leaf03 gpu003) device
  cat >old.yaml <<'END'
servers: {count: 2, max_count: 3, gpus: 2, nics: 2, nic_speed: 400G}
backend: {topology: fat-tree, switch: {ports: 4, speed: 400G}, tiers: 2, bfd: off}
END
  sed 's/count: 2/count: 3/' old.yaml >new.yaml
  quietly "$RAILFAB" render old.yaml -o old
  quietly "$RAILFAB" render new.yaml -o new --since old --target frr,hosts
  # The lab's hosts have no NICs to set up.
  : >"$(echo new/patches/*-gpu003)/apply.nic-setup.sh"
  same "flags" false "$(jq 'any(.steps[]; .drops_traffic)' new/patches/plan.json)" || fail "flagged"

  quietly "$RAILFAB" lab up --name "$name" new.yaml
  state_of "${old[@]}" "${new[@]}" >fresh-new
  quietly "$RAILFAB" lab down --name "$name"

  # The new cables, with the old files, and new devices that have none. It cannot converge.
  cp -r old cabled
  mkdir cabled/leaf03 cabled/gpu003
  touch cabled/leaf03/links.sh cabled/gpu003/network.sh
  cp new/leaf03/daemons cabled/leaf03
  echo 'frr defaults datacenter' >cabled/leaf03/frr.conf
  "$RAILFAB" lab up --name "$name" new.yaml --configs cabled --timeout 1 >log 2>&1 || true
  local from to added
  from=$(address new gpu001) to=$(address new gpu002) added=$(address new gpu003)
  eventually "the old fabric delivers" reaches gpu001 "$from" "$to"
  state_of "${old[@]}" >fresh-old
  daemons_of "${old[@]:0:4}" >daemons

  start_pings gpu001 "$from" "$to"
  run_steps new apply
  eventually "the new leaf's host is reached" reaches gpu001 "$from" "$added"
  eventually "all run what a fresh load of the new files gives" has_state fresh-new "${old[@]}" "${new[@]}"
  require_no_loss "adding a leaf"

  start_pings gpu001 "$from" "$to"
  run_steps new rollback
  eventually "all run what a fresh load of the old files gives" has_state fresh-old "${old[@]}"
  misses gpu001 "$from" "$added" || fail "the leaf still delivers"
  require_no_loss "rolling it back"
  same "daemons" "$(<daemons)" "$(daemons_of "${old[@]:0:4}")" || fail "a daemon restarted"

  # The control: a change that is flagged must show as loss.
  quietly "$RAILFAB" render old.yaml -o renumbered --since old --set addressing.asns=64512-64600
  same "flags" true "$(jq 'any(.steps[]; .drops_traffic)' renumbered/patches/plan.json)" ||
    fail "new ASNs are not flagged"
  start_pings gpu001 "$from" "$to"
  run_steps renumbered apply
  local lost
  lost=$(lost_pings gpu001)
  ((lost > 0)) || fail "new ASNs lose no ping, so the check of loss is blind"
  echo "ok ($SECONDS s) new ASNs are flagged, and lose $lost pings"
  quietly "$RAILFAB" lab down --name "$name"
}

# gpu002 leaves its leaf's second tenant, whose VRF goes, for a third that is new there.
move_a_server() {
  local switches=(leaf01 leaf02 spine01 spine02) flags=(--vm --name "$name")
  [[ -z ${GUEST_KERNEL:-} ]] || flags+=(--kernel "$GUEST_KERNEL")
  cat >old.yaml <<END
servers: {count: 6, gpus: 1, nics: 1, nic_speed: 400G}
backend: {topology: fat-tree, switch: {ports: 6, speed: 400G}, tiers: 2, bfd: off, overlay: $1}
tenants:
  - {name: a, servers: "gpu[001,003-004]"}
  - {name: b, servers: "gpu[005,002]"}
  - {name: c, servers: "gpu[006]"}
END
  sed 's/005,002/005/; s/\[006/[006,002/' old.yaml >new.yaml
  quietly "$RAILFAB" render new.yaml -o "$1" --since old.yaml
  quietly "$RAILFAB" lab up new.yaml "${flags[@]}"
  state_of "${switches[@]}" >fresh-new
  quietly "$RAILFAB" lab down --name "$name"
  quietly "$RAILFAB" lab up old.yaml "${flags[@]}"
  state_of "${switches[@]}" >fresh-old
  daemons_of "${switches[@]}" >daemons
  local moved=(gpu002 "$(address "$1" gpu002)") bystanders=(gpu001 "$(address "$1" gpu001)" "$(address "$1" gpu004)")
  eventually "$1: the old fabric delivers" reaches "${bystanders[@]}"

  start_pings "${bystanders[@]}"
  run_steps "$1" apply
  eventually "$1: the server reaches its new tenant" reaches "${moved[@]}" "$(address "$1" gpu006)"
  misses "${moved[@]}" "$(address "$1" gpu005)" || fail "$1: it still reaches its old tenant"
  eventually "$1: the switches run the new files" has_state fresh-new "${switches[@]}"
  run_steps "$1" rollback
  eventually "$1: it reaches its old tenant again" reaches "${moved[@]}" "$(address "$1" gpu005)"
  eventually "$1: the switches run the old files" has_state fresh-old "${switches[@]}"
  require_no_loss "$1: moving a server and back"
  same "daemons" "$(<daemons)" "$(daemons_of "${switches[@]}")" || fail "a daemon restarted"
  quietly "$RAILFAB" lab down --name "$name"
}

if [[ -z ${OVERLAYS:-} ]]; then
  add_a_leaf
fi
for overlay in ${OVERLAYS:-}; do
  move_a_server "$overlay"
done
