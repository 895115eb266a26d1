#!/usr/bin/env bash
# What collect.sh gathers from real FRR and lldpd passes, and each fault is named at its port.
# It also gives back the lab's own cabling as a spec.
set -euo pipefail
export LC_ALL=C PATH=$PATH:/usr/sbin:/sbin
: "${RAILFAB:?set it to the railfab program}"
# shellcheck source=tests/lab/lab.sh
source "$(dirname "$0")/lab.sh"
require_programs /usr/lib/frr/{zebra,bgpd,bfdd} vtysh ip jq lldpd lldpctl unshare setpriv
enter_sandbox "$@"
# A device has a /run of its own, but shares /tmp.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cat >spec.yaml <<END
servers: {count: 4, gpus: 2, nics: 2, nic_speed: 200G}
backend: {topology: rail-optimized, switch: {ports: 8, speed: 400G}, tiers: 2, servers_per_leaf: 2,
          uplinks: 4, spines: 2}
END
"$RAILFAB" collect spec.yaml -o kit >/dev/null 2>&1
"$RAILFAB" lab up spec.yaml >/dev/null
mapfile -t devices < <(cat kit/switches.txt && printf 'gpu00%s\n' 1 2 3 4)

on() { "$RAILFAB" lab exec "$1" -- "${@:2}"; }

echo 'configure lldp tx-interval 1' >lldpd.conf
for device in "${devices[@]}"; do
  on "$device" sh -c 'cat >/run/lldpd.conf && lldpd -u /run/lldp -p /run/lldpd.pid -O /run/lldpd.conf' \
    <lldpd.conf >/dev/null 2>&1
done

# gather.sh takes this for ssh.
cat >into-lab <<END
#!/bin/sh
device=\$1
shift
exec "$RAILFAB" lab exec "\$device" -- env LLDPD_SOCKET=/run/lldp "\$@"
END

# finds "CODE@DEVICE:PORT...": all the errors and warnings, in any order.
finds() {
  RAILFAB_SSH="sh into-lab" bash kit/gather.sh state "${devices[@]}" || return
  "$RAILFAB" diagnose evidence --spec spec.yaml --json >found.json 2>/dev/null || true
  same findings "$1" "$(jq -r '.findings[] | select(.severity != "info") |
    "\(.code)@\([.where.device, .where.port | values] | join(":"))"' found.json | sort | xargs)" ||
    { jq -r '.findings[].message' found.json && false; }
}

gate() {
  { "$RAILFAB" commission spec.yaml evidence --json 2>/dev/null || true; } |
    jq -r --arg name "$1" '.gates[] | select(.name == $name).status'
}

eventually "a healthy fabric has no error or warning" finds ""
same "the routing gate" passed "$(gate routing)"

cabling() { "$RAILFAB" design "$1" -o lists >/dev/null 2>&1 && cut -d , -f 2-5 lists/links.csv | sort; }
adopts() {
  finds "" && rm -f adopted* && "$RAILFAB" init --from evidence -o adopted.yaml --json >adopted.json &&
    same "the adopted cabling" "$(cabling spec.yaml)" "$(cabling adopted.yaml)"
}
eventually "lldpd's output gives the lab's own cabling" adopts
same "odd cables" 0 "$(jq '.findings | length' adopted.json)"
"$RAILFAB" diagnose evidence --spec adopted.yaml >/dev/null || fail "the adopted spec has errors"

same "running configs read" "$(wc -l <kit/switches.txt)" "$(jq '.outputs["frr-config"]' found.json)"
on spine01 vtysh -c configure -c 'router bgp' -c 'bgp graceful-restart stalepath-time 99'
eventually "a hand edit shows as drift" finds config_differs@spine01
jq -r '.findings[].evidence[].text' found.json | grep -q 'not rendered: .*stalepath-time 99' ||
  fail "the edited line is not quoted"
on spine01 vtysh -c configure -c 'router bgp' -c 'no bgp graceful-restart stalepath-time 99'

# leaf01 keeps three of its four ways to leaf03's hosts, behind BGP's back.
ways=$(on leaf01 ip route show 10.0.0.8/30 | grep nexthop)
set_route() { on leaf01 ip -batch - <<<"route replace 10.0.0.8/30 proto bgp metric 20 $(xargs <<<"$1")"; }
set_route "$(grep -v swp4 <<<"$ways")"
eventually "a kernel route changed by hand" finds route_not_installed@leaf01:swp4
same "the routing gate" failed "$(gate routing)"
set_route "$ways"

# From here on the faults add up, and none may hide another.
on leaf02 vtysh -c configure -c 'router bgp' -c 'neighbor swp5 shutdown'
eventually "a session shut down" finds "config_differs@leaf02 session_down@leaf02:swp5"

on leaf03 ip link set dev swp2 down
eventually "a port down" finds "config_differs@leaf02 port_down@leaf03:swp2 session_down@leaf02:swp5"

# Trading names moves the plugs, and leaves the far ends as they are.
on gpu004 ip -batch - <<END
link set dev nic0 down
link set dev nic1 down
address flush dev nic0
address flush dev nic1
link set dev nic0 name in-hand
link set dev nic1 name nic0
link set dev in-hand name nic1
END
on gpu004 sh /run/lab/files/gpu004/network.sh
eventually "swapped cables" finds \
  "config_differs@leaf02 port_down@leaf03:swp2 session_down@leaf02:swp5 swapped_cables@gpu004:nic0"

# gpu001's first NIC goes from its own rail's leaf to a spare port of the other's.
on leaf01 ip link set dev swp1s0 netns "$(on leaf02 cat /run/lldpd.pid)" name swp8
on leaf02 ip link set dev swp8 up
eventually "a NIC on the wrong rail" finds \
  "config_differs@leaf02 port_down@leaf03:swp2 session_down@leaf02:swp5 swapped_cables@gpu004:nic0 wrong_rail@gpu001:nic0"
same "the technician's move" "leaf02:swp8 leaf01:swp1s0" \
  "$(jq -r '.findings[] | select(.code == "wrong_rail").moves[] | "\(.from) \(.to)"' found.json)"
same "the physical gate" failed "$(gate physical)"
"$RAILFAB" lab down >/dev/null
