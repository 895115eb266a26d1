#!/usr/bin/env bash
# The rendered frr.conf files, unchanged, route a fabric that is wired from links.csv.
set -euo pipefail
export LC_ALL=C PATH=$PATH:/usr/sbin:/sbin
: "${RAILFAB:?set it to the railfab program}"
# shellcheck source=tests/lab/lab.sh
source "$(dirname "$0")/lab.sh"
require_programs "$frr_daemons"/{zebra,bgpd,bfdd} vtysh ip ping jq unshare setpriv
enter_sandbox "$@"

# Each line of a config after the headings that it stands under.
lines_in_context() {
  awk '/^ *(!|exit|end$|$)/ { next }
    { depth = match($0, /[^ ]/); path[depth] = path[depth - 1] "/" substr($0, depth)
      print path[depth] }' | sort -u
}

# A live load can exit 0 on a line that it rejects. FRR does not print the lines left out here,
# which are its defaults; the pings and bfd_is_up show their effect.
runs_what_was_rendered() {
  local defaults='^ip forwarding$|^  (detect-multiplier 3|(receive|transmit)-interval 300)$'
  same "lines missing from the running config" "" "$(comm -23 \
    <(grep -vE "$defaults" "$out/configs/$1/frr.conf" | lines_in_context) \
    <(vty "$1" -c 'show running-config' | lines_in_context))"
}

# Each port must reach the switch that links.csv names, under the ASN in devices.csv.
bgp_is_up() {
  same "established sessions" "$(
    links a_device a_port b_device b_port | awk -v name="$1" '
      NR == FNR { if ($2 != "-") asn[$1] = $2; next }
      $1 == name && $3 in asn { print $2, $3, asn[$3] }
      $3 == name && $1 in asn { print $4, $1, asn[$1] }' <(devices name asn) - | sort
  )" "$(vty "$1" -c 'show bgp ipv4 unicast summary json' | jq -r '.peers | to_entries[]
    | select(.value.state == "Established")
    | "\(.key) \(.value.hostname) \(.value.remoteAs)"' | sort)"
}

bfd_is_up() {
  same "BFD sessions up at 3 x 300 ms" "$(fabric_ports "$1")" \
    "$(vty "$1" -c 'show bfd peers json' | jq -r '.[] | select(.status == "up"
      and ."detect-multiplier" == 3 and ."receive-interval" == 300 and ."transmit-interval" == 300)
      | .interface' | sort)"
}

host_block() { awk '$1 == "aggregate-address" { print $2 }' "$out/configs/$1/frr.conf"; }

uses_every_uplink() {
  local other block
  for other in $(leaves); do
    [[ $other != "$1" ]] || continue
    block=$(host_block "$other")
    same "next hops to $block on $other" "$(fabric_ports "$1")" \
      "$(on "$1" ip -json route show exact "$block" proto bgp |
        jq -r '.[] | (.nexthops // [.])[].dev' | sort)" || return
  done
}

# Of the host pool, BGP carries each leaf's block and none of the /31s inside it.
learns_only_host_blocks() {
  local leaf
  same "host routes" "$(for leaf in $(leaves); do
    [[ $leaf == "$1" ]] || host_block "$leaf"
  done | sort)" "$(on "$1" ip -json route show root 10.0.0.0/8 proto bgp |
    jq -r '.[] | select(.type != "blackhole") | .dst' | sort)"
}

# Looks at every path that BGP holds, not only the best.
learns_no_valley() {
  local paths
  paths=$(vty "$1" -c 'show bgp ipv4 unicast json' |
    jq -er '.routes | to_entries[] | "\(.key) \(.value[].path)"') || return
  same "paths that go down and then up" "" "$(awk -v name="$1" '
    NR == FNR { tier[$2] = $3; if ($1 == name) own = $3; next }
    { last = own; fell = 0
      for (i = 2; i <= NF; i++) {
        if (tier[$i] < last) fell = 1; else if (fell) { print $0 ";"; break }
        last = tier[$i]
      } }' <(devices name asn tier) - <<<"$paths")"
}

# From each of a host's NICs to each NIC of every other host, so across leaves and rails.
reaches_every_nic() {
  local from to
  for from in $(links a_device a_address | awk -v name="$1" '$1 == name { print $2 }'); do
    for to in $(links a_device a_address | awk -v name="$1" '$1 != name && $2 != "-" { print $2 }'); do
      on "$1" ping -nq -c 1 -W 1 -I "${from%/*}" "${to%/*}" >/dev/null ||
        { echo "no answer from ${to%/*} to ${from%/*}" && return 1; }
    done
  done
}

prove_fabric() {
  local all_switches all_leaves all_hosts
  mapfile -t all_switches < <(switches)
  mapfile -t all_leaves < <(leaves)
  mapfile -t all_hosts < <(devices name tier | awk '$2 == 0 { print $1 }')
  eventually "the running config holds every rendered line" runs_what_was_rendered "${all_switches[@]}"
  eventually "every BGP session is up" bgp_is_up "${all_switches[@]}"
  eventually "every BFD session is up" bfd_is_up "${all_switches[@]}"
  eventually "leaves have a next hop for each uplink" uses_every_uplink "${all_leaves[@]}"
  eventually "a leaf's hosts are one route" learns_only_host_blocks "${all_switches[@]}"
  eventually "hosts ping across leaves and rails" reaches_every_nic "${all_hosts[@]}"
  eventually "no route goes down and then up" learns_no_valley "${all_switches[@]}"
}

roles() { devices role | sort | uniq -c | xargs; }

lab_up two-tier <<END
version: 1
servers: {count: 4, gpus: 2, nics: 2, nic_speed: 200G}
backend:
  topology: rail-optimized
  switch: {ports: 8, speed: 400G}
  tiers: 2
  servers_per_leaf: 2
  uplinks: 4
  spines: 2
END
same "devices" "4 leaf 4 server 2 spine" "$(roles)"
same "parallel links" 2 "$(links a_device b_device | grep -c '^leaf01 spine01$')"
same "breakout ports" 8 "$(links b_port | grep -cE '^swp[0-9]+s[0-9]$')"
prove_fabric
lab_down

lab_up three-tier <<END
version: 1
servers: {count: 4, gpus: 2, nics: 2, nic_speed: 400G}
backend:
  topology: rail-optimized
  switch: {ports: 4, speed: 400G}
  tiers: 3
END
same "devices" "2 core 4 leaf 4 server 4 spine" "$(roles)"
prove_fabric
