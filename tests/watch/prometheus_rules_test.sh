#!/usr/bin/env bash
# Real promtool runs the rendered rules on series that are written here, as the exporters name them.
# A healthy cluster raises nothing. With faults, each on a port of its own, exactly their alerts fire.
set -euo pipefail
export LC_ALL=C
: "${RAILFAB:?set it to the railfab program}"
# shellcheck source=tests/lab/lab.sh
source "$(dirname "$0")/../lab/lab.sh"
require_programs promtool jq
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Values are promtool's, a minute apart. A busy port runs at a fifth of 400G.
zero=0+0x40 one=1+0x40 busy=0+600000000000x40 packets=0+150000000x40 full=50000000000+0x40
# Cleared after 20 minutes, with a gap and a NaN.
noisy="0+600000000000x19 0+600000000000x9 _ NaN 7200000000000+600000000000x8"
declare -A series
fired=()

# load SPEC: renders it, and starts `series` with the port labels.
load() {
  local line
  echo "$1" >"$work/spec.yaml"
  rm -rf "$work/out" "$work/design"
  "$RAILFAB" design "$work/spec.yaml" -o "$work/design" >"$work/log" 2>&1 || fail "$(<"$work/log")"
  "$RAILFAB" render "$work/spec.yaml" --target prometheus -o "$work/out" >"$work/log" 2>&1 ||
    fail "$(<"$work/log")"
  series=()
  while read -r line; do
    series[${line%\} *}',job="textfile",instance="monitor:9100"}']="${line##* }+0x40"
  done < <(grep -v '^#' "$work/out/prometheus/ports.prom")
}

# Prints "DEVICE PORT PEER" for both ends of every link.
ends() { awk -F, 'NR > 1 { print $2, $3, $4; print $4, $5, $2 }' "$work/design/links.csv"; }

# fault SERIES VALUES
fault() {
  [[ -v series[$1] ]] || fail "the healthy cluster has no $1"
  series[$1]=$2
}

# expect TITLE ["ALERT DEVICE PORT_OR_OTHER"...]: all that fires after 40 minutes.
expect() {
  local title=$1 key alert device part
  shift
  {
    echo "rule_files: [out/prometheus/rules.yml]"
    echo "tests:"
    echo "- interval: 1m"
    echo "  input_series:"
    for key in "${!series[@]}"; do echo "  - {series: '$key', values: '${series[$key]}'}"; done
    echo "  promql_expr_test:"
    echo "  - eval_time: 40m"
    echo "    expr: count by (alertname, device, part) (label_join("
    echo "      ALERTS{alertstate='firing', port!=''}, 'part', '', 'port') or label_join("
    echo "      ALERTS{alertstate='firing', port=''}, 'part', '', 'gpu', 'rail', 'plane'))"
    echo "    exp_samples:"
    for key; do
      read -r alert device part <<<"$key"
      fired+=("Railfab$alert")
      key="alertname=\"Railfab$alert\""
      [[ $device == - ]] || key+=",device=\"$device\""
      echo "    - {value: 1, labels: '{$key${part:+,part=\"$part\"}}'}"
    done
    [[ ! -s $work/more.yml ]] || cat "$work/more.yml"
  } >"$work/test.yml"
  : >"$work/more.yml"
  promtool test rules "$work/test.yml" >"$work/log" 2>&1 || fail "$title: $(<"$work/log")"
  echo "ok (${SECONDS} s) $title"
}

rdma() { echo "node_infiniband_$1{instance=\"$2.example.org:9100\",device=\"mlx5_$3\",port=\"1\"}"; }
netdev() { echo "node_$1{instance=\"$2.example.org:9100\",device=\"$3\"}"; }
sonic() { echo "sonic_$1{instance=\"$2:9101\",device=\"$3\"${4:+,$4}}"; }
bgp() { echo "frr_bgp_peer_state{instance=\"$1:9342\",afi=\"ipv4\",peer=\"$2\"}"; }
dcgm() { echo "DCGM_FI_DEV_$1{instance=\"$2:9400\",gpu=\"$3\"}"; }
ib() { echo "infiniband_switch_port_$1{guid=\"0x$2\",port=\"$3\"}"; }
watermark='queue="3",type="periodic",watermark="shared"'

add_rdma_port() {
  series[$(rdma state_id "$@")]=4+0x40
  series[$(rdma rate_bytes_per_second "$@")]=$full
  series[$(rdma port_data_transmitted_bytes_total "$@")]=$busy
  [[ $1 != gpu003 ]] || series[$(rdma port_data_transmitted_bytes_total "$@")]=$noisy
}

add_roce_port() {
  local host=$1 port=$2 nic=${2#nic}
  add_rdma_port "$host" "$nic"
  series[$(rdma port_packets_received_total "$host" "$nic")]=$packets
  series[$(rdma np_ecn_marked_roce_packets_received_total "$host" "$nic")]=0+1500000x40
  series[$(rdma rp_cnp_packets_handled_total "$host" "$nic")]=0+6000x40
  series[$(netdev network_carrier_down_changes_total "$host" "$port")]="3+0x30 4+0x9"
  series[$(netdev ethtool_received_crc_errors_phy "$host" "$port")]=900+1x40
  series[$(netdev ethtool_received_prio3_discards "$host" "$port")]=17+0x40
  series[$(netdev ethtool_received_prio3_pause_duration "$host" "$port")]=0+600000x40
  series[$(netdev ethtool_transmitted_prio3_pause_duration "$host" "$port")]=0+600000x40
  series[$(dcgm SM_CLOCK "$host" "$nic")]=1980+0x40
  series[$(dcgm CLOCKS_EVENT_REASONS "$host" "$nic")]=4+0x40
  series[$(dcgm THERMAL_VIOLATION "$host" "$nic")]=5000+0x40
  series[$(dcgm XID_ERRORS "$host" "$nic")]=43+0x40
  series[$(dcgm NVLINK_REPLAY_ERROR_COUNT_TOTAL "$host" "$nic")]=2+0x40
}

add_sonic_port() {
  series[$(sonic interface_operational_status "$1" "$2")]="1+0x30 NaN NaN NaN NaN NaN NaN NaN NaN NaN 1"
  series[$(sonic interface_speed_bytes "$1" "$2")]=$full
  series[$(sonic interface_transmit_bytes_total "$1" "$2")]=$busy
  series[$(sonic interface_receive_errs_total "$1" "$2" 'type="error"')]=$zero
  series[$(sonic interface_receive_errs_total "$1" "$2" 'type="pause"')]=0+6000x40
  series[$(sonic queue_dropped_packets_total "$1" "$2" 'queue="3"')]=$zero
  series[$(sonic queue_dropped_packets_total "$1" "$2" 'queue="0"')]=0+100x40
  series[$(sonic queue_watermark_bytes_total "$1" "$2" "$watermark")]=900000+0x40
  [[ $3 == gpu* ]] || series[$(bgp "$1" "$2")]=$one
}

cluster='name: pod
servers: {count: 4, gpus: 2}
backend:
  switch: {ports: 8, speed: 400G}
  tiers: 2
  servers_per_leaf: 2
  uplinks: 2'

load "$cluster
  os: sonic"
while read -r device port peer; do
  if [[ $device == gpu* ]]; then add_roce_port "$device" "$port"; else add_sonic_port "$device" "$port" "$peer"; fi
done < <(ends)
{
  # Every query of the dashboard must run, too.
  jq -r '.panels[].targets[].expr | gsub("\\$device"; ".*") |
    "  - {eval_time: 40m, expr: \("(\(.)) < 0" | tojson)}"' "$work/out/prometheus/dashboard.json"
  cat <<'END'
  - eval_time: 40m
    expr: round(railfab:port_utilization:ratio{device="leaf02",port="Ethernet8"}, 0.01)
    exp_samples:
    - value: 0.2
      labels: '{design="pod", network="backend", device="leaf02", port="Ethernet8", role="leaf",
        tier="1", facing="down", peer="gpu002", peer_port="nic1", rail="1", plane="0",
        rack="R01-02", cable="leaf02:cage2", lossless="pfc"}'
END
} >"$work/more.yml"
expect "RoCE and SONiC, healthy"

fault "$(netdev ethtool_transmitted_prio3_pause_duration gpu001 nic0)" 0+6000000x40
fault "$(netdev ethtool_received_prio3_pause_duration gpu001 nic1)" 0+40000000x40
fault "$(sonic interface_receive_errs_total leaf01 Ethernet0 'type="pause"')" 0+1000000x40
fault "$(netdev ethtool_received_prio3_discards gpu002 nic0)" "17+0x37 18+0x2"
fault "$(sonic queue_dropped_packets_total leaf01 Ethernet8 'queue="3"')" 0+1x40
fault "$(rdma np_ecn_marked_roce_packets_received_total gpu002 1)" 0+30000000x40
fault "$(rdma rp_cnp_packets_handled_total gpu003 0)" 0+300000x40
fault "$(sonic queue_watermark_bytes_total leaf02 Ethernet0 "$watermark")" 30000000+0x40
fault "$(netdev network_carrier_down_changes_total gpu003 nic1)" "0+0x30 1+0x4 2+0x4"
fault "$(sonic interface_operational_status leaf02 Ethernet8)" "1+0x30 0 1 1 0 1+0x5"
fault "$(netdev ethtool_received_crc_errors_phy gpu004 nic0)" 0+60x40
fault "$(sonic interface_receive_errs_total spine01 Ethernet0 'type="error"')" 0+60x40
fault "$(rdma rate_bytes_per_second gpu004 1)" 25000000000+0x40
fault "$(sonic interface_operational_status leaf03 Ethernet16)" "1+0x20 0+0x19"
fault "$(bgp spine02 Ethernet8)" "1+0x30 0+0x9"
fault "$(sonic interface_transmit_bytes_total leaf04 Ethernet16)" 0+2400000000000x40
fault "$(sonic interface_transmit_bytes_total leaf04 Ethernet24)" $zero
for host in gpu00{1..4}; do
  fault "$(rdma port_data_transmitted_bytes_total "$host" 1)" 0+60000000000x40
done
fault "$(dcgm CLOCKS_EVENT_REASONS gpu001 0)" 68+0x40
fault "$(dcgm THERMAL_VIOLATION gpu001 1)" 0+30000000000x40
fault "$(dcgm XID_ERRORS gpu002 0)" "43+0x35 79+0x4"
fault "$(dcgm NVLINK_REPLAY_ERROR_COUNT_TOTAL gpu002 1)" 0+9x40
expect "RoCE and SONiC, with faults" \
  "PauseStorm gpu001 nic0" "PauseStorm gpu001 nic1" "PauseStorm leaf01 Ethernet0" \
  "LosslessDrops gpu002 nic0" "LosslessDrops leaf01 Ethernet8" \
  "EcnMarks gpu002 nic1" "CnpRate gpu003 nic0" "QueueWatermark leaf02 Ethernet0" \
  "LinkFlapping gpu003 nic1" "LinkFlapping leaf02 Ethernet8" \
  "LinkErrors gpu004 nic0" "LinkErrors spine01 Ethernet0" \
  "LinkSlow gpu004 nic1" "CapacityBelowDesign gpu004" \
  "LinkDown leaf03 Ethernet16" "CapacityBelowDesign leaf03" "SessionDown spine02 Ethernet8" \
  "UplinksUneven leaf04" "RailsUneven - 1" \
  "GpuThrottled gpu001 0" "GpuThrottled gpu001 1" "GpuXid gpu002 0" "NvlinkErrors gpu002 1"
cp "$work/out/prometheus/rules.yml" "$work/all-rules.yml"

load "$cluster
  technology: infiniband"
while read -r device port peer; do
  if [[ $device == gpu* ]]; then
    add_rdma_port "$device" "${port#nic}"
    series[$(rdma symbol_error_total "$device" "${port#nic}")]=$zero
    continue
  fi
  series["infiniband_switch_info{guid=\"0x$device\",lid=\"7\",switch=\"$device\"}"]=$one
  series[$(ib rate_bytes_per_second "$device" "${port#swp}")]=$full
  series[$(ib transmit_wait_total "$device" "${port#swp}")]=0+30000000000x40
  series[$(ib transmit_discards_total "$device" "${port#swp}")]=$zero
done < <(ends)
expect "InfiniBand, healthy"

fault "$(ib rate_bytes_per_second leaf01 3)" "50000000000+0x20 stale"
fault "$(ib transmit_discards_total leaf01 3)" 0+5x40
fault "$(ib transmit_wait_total leaf02 1)" 0+300000000000x40
fault "$(ib transmit_discards_total leaf03 2)" 0+5x40
fault "$(rdma symbol_error_total gpu001 0)" 0+600x40
fault "$(rdma state_id gpu002 1)" 2+0x40
for port in 1 2 3 4; do fault "$(ib rate_bytes_per_second spine02 $port)" "50000000000 stale"; done
expect "InfiniBand, with faults" \
  "LinkDown leaf01 swp3" "CapacityBelowDesign leaf01" "PauseStorm leaf02 swp1" \
  "LosslessDrops leaf03 swp2" "LinkErrors gpu001 nic0" \
  "LinkDown gpu002 nic1" "CapacityBelowDesign gpu002" "DeviceSilent spine02"

# Two planes of Linux switches that spray, with the site's own names, beside another cluster.
load "servers: {count: 2, gpus: 1, nic_speed: 800G}
backend: {switch: {ports: 8, speed: 400G}, planes: 2, tiers: 2, servers_per_leaf: 1, uplinks: 2,
  load_balancing: spray}
hosts: {rdma_devices: [rdma0, rdma1]}
monitoring:
  match: {cluster: a}
  labels: {host: node, rdma_device: hca}
  metrics: {nic_sent_bytes: {name: rdma_words, match: {way: out}, scale: 4}}"
words() { echo "rdma_words{cluster=\"a\",way=\"out\",node=\"$1\",hca=\"rdma$2\",port=\"1\"}"; }
linux() { echo "node_network_$1{cluster=\"${4:-a}\",instance=\"$2:9100\",device=\"$3\"}"; }
while read -r device port peer; do
  if [[ $device == gpu* ]]; then
    series[$(words "$device" "${port#nic0p}")]=0+150000000000x40
    series["node_infiniband_state_id{cluster=\"a\",node=\"$device\",hca=\"rdma${port#nic0p}\",port=\"1\"}"]=4+0x40
    continue
  fi
  series[$(linux up "$device" "$port")]=$one
  series[$(linux transmit_bytes_total "$device" "$port")]=$busy
  series[$(linux carrier_changes_total "$device" "$port")]="0+0x30 2+0x9"
  series[$(linux carrier_changes_total "$device" "$port" b)]=0+2x40
done < <(ends)
expect "planes, healthy"

leaf=$(ends | awk '$1 == "gpu001" { print $3; exit }')
fault "$(words gpu001 1)" $zero
fault "$(words gpu002 1)" $zero
fault "$(linux transmit_bytes_total "$leaf" swp2)" $zero
fault "$(linux carrier_changes_total "$leaf" swp1)" "0+0x30 4+0x9"
expect "planes, with faults" "PlanesUneven - 1" "UplinksUneven $leaf" "LinkFlapping $leaf swp1"
cat "$work/out/prometheus/rules.yml" >>"$work/all-rules.yml"

series=([up]=$one)
expect "no port labels" "PortLabelsMissing -"

same "the alerts that were seen to fire" "$(sed -n 's/.*- alert: //p' "$work/all-rules.yml" | sort -u)" \
  "$(printf '%s\n' "${fired[@]}" | sort -u)"

# One example for each way of naming ports.
for example in monitoring torus four-networks custom dual-homed; do
  out=$work/$example/prometheus
  "$RAILFAB" render "examples/$example.yaml" --target prometheus -o "$work/$example" >"$work/log" 2>&1 ||
    fail "$example: $(<"$work/log")"
  promtool check rules "$out/rules.yml" >"$work/log" 2>&1 || fail "$example: $(<"$work/log")"
  promtool check metrics <"$out/ports.prom" >"$work/log" 2>&1 || fail "$example: $(<"$work/log")"
  same "$example: ports named twice" "" "$(grep -o '^railfab_port_design[^ ]*' "$out/ports.prom" | sort | uniq -d)"
  echo "ok (${SECONDS} s) $example"
done
