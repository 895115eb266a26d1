#!/bin/sh
# Prints what a server or a switch says of itself, for `railfab diagnose`. It changes nothing, writes
# no file, and skips the tools that are absent. Without root, lspci, vtysh and mlxlink say less.
#
#   sh collect.sh PHASE [NAME] >evidence/NAME/PHASE.txt
#
# state: hardware, cables, routes, configs.  before, after: counters, on both sides of a load.
# subnet: InfiniBand's cabling, from one server.  NAME is the device's name in the spec.
export LC_ALL=C PATH="$PATH:/usr/sbin:/sbin"
sys=${SYSFS_ROOT:-/sys}

have() { command -v "$1" >/dev/null; }

# A NIC in trouble can hang the tool that asks it. SONiC takes tens of seconds over its queues.
ask() {
  if have timeout; then timeout 120 "$@"; else "$@"; fi
}

show_output() {
  have "$1" || return 0
  printf '\n$ %s\n' "$*"
  ask "$@"
}

show_file() {
  [ ! -r "$1" ] || show_output cat "$1"
}

rdma_devices() {
  for path in "$sys"/class/infiniband/*; do
    [ ! -e "$path" ] || echo "${path##*/}"
  done
}

# A switch's ports have no device of their own. A veth has neither a real speed nor counters.
physical_interfaces() {
  have ethtool || return 0
  for path in "$sys"/class/net/*; do
    case ${path##*/} in
      swp*) ;;
      *) [ -e "$path/device" ] || continue ;;
    esac
    ask ethtool -i "${path##*/}" 2>&1 | grep '^driver: ' | grep -qv ' veth$' && echo "${path##*/}"
  done
}

is_sonic() { have sonic-cfggen && have show; }

show_host() {
  show_output uname -srm
  show_file /proc/cmdline
  show_file /proc/driver/nvidia/version
  printf '\n$ grep -H . /sys/bus/pci/devices/*/iommu_group/type\n'
  grep -sH . "$sys"/bus/pci/devices/*/iommu_group/type
  show_output nvidia-smi topo -m
  show_output numactl -H
  have lspci || return 0
  # Every device, with only the lines that railfab reads: a twentieth of the whole.
  printf '\n$ lspci -D -vv\n'
  ask lspci -D -vv |
    grep -E '^[0-9a-f]+:|NUMA node|Bus: primary|LnkCap:|LnkSta:|ACSCtl:|Upstream Port|access denied'
}

# What ibdev2netdev prints, which comes only with NVIDIA's driver.
show_interfaces_of_rdma_devices() {
  printf '\n$ ibdev2netdev\n'
  for path in "$sys"/class/infiniband/*/device/net/*; do
    [ -r "$path/operstate" ] || continue
    device=${path%/device/net/*} port=0 state=Down
    [ ! -r "$path/dev_port" ] || read -r port <"$path/dev_port"
    ! grep -qx up "$path/operstate" || state=Up
    echo "${device##*/} port $((port + 1)) ==> ${path##*/} ($state)"
  done
}

show_nics() {
  if [ -n "$(rdma_devices)" ]; then
    show_output ibstat
    show_output ibv_devinfo
    if have ibdev2netdev; then show_output ibdev2netdev; else show_interfaces_of_rdma_devices; fi
    show_output show_gids
  fi
  for interface in $(physical_interfaces); do
    show_output ethtool "$interface"
    show_output ethtool -i "$interface"
    if grep -qsx Ethernet "$sys/class/net/$interface"/device/infiniband/*/ports/*/link_layer; then
      show_output mlnx_qos -i "$interface"
    fi
  done
}

show_routing() {
  # Together, as a route may name its next hops by number.
  printf '\n$ ip -json route show table all; ip -json nexthop show\n'
  ask ip -json route show table all
  ask ip -json nexthop show
  for question in 'bgp neighbors' 'bfd peers' 'ip route' 'ipv6 route'; do
    printf '\n$ vtysh -c "show %s json"\n' "$question"
    ask vtysh -c "show $question json"
  done
}

# Passwords, keys and SNMP's communities stay on the switch.
show_frr_config() {
  printf '\n$ vtysh -c "show running-config"\n'
  ask vtysh -c 'show running-config' |
    sed -E '/^ *description /!s/(password|key-string|authentication-key|message-digest-key) .*/\1 (hidden)/'
}

show_sonic_config() {
  printf '\n$ sonic-cfggen -d --print-data\n'
  ask sonic-cfggen -d --print-data |
    sed -E -e '/^    "(SNMP|TACPLUS|RADIUS|LDAP|MACSEC|NTP_KEY)[A-Z_]*": [{]$/,/^    [}]/{' \
      -e '/^     /d' -e '}' -e 's/("[a-z_]*(password|passkey|secret)": )".*"/\1"(hidden)"/'
}

show_nvue_config() {
  printf '\n$ nv config show\n'
  ask nv config show |
    awk '!/^       / { hides = /^ *(aaa|snmp-server):/; print; next } !hides' |
    sed -E 's/^( *[a-z-]*(password|secret|key): ).*/\1(hidden)/'
}

show_state() {
  show_host
  show_nics
  show_output lldpctl ${LLDPD_SOCKET:+-u "$LLDPD_SOCKET"} -f keyvalue
  show_output ip -json address show
  if have vtysh; then
    show_routing
    show_frr_config
  fi
  if have nv; then show_nvue_config; fi
  if is_sonic; then
    show_sonic_config
    show_output show interfaces status
    show_output show pfc priority
  fi
}

show_counters() {
  # A NIC has thousands of counters for the host's own queues, which RDMA does not use.
  per_queue='^ *((rx|tx|ch)[0-9]+_|(rx|tx)(_queue_|-)[0-9]|\[[0-9]+\]:)'
  for interface in $(physical_interfaces); do
    printf '\n$ ethtool -S %s | grep -v PER_QUEUE\n' "$interface"
    ask ethtool -S "$interface" | grep -Ev "$per_queue"
  done
  for device in $(rdma_devices); do
    printf '\n$ grep -r . /sys/class/infiniband/%s/ports/*/*counters\n' "$device"
    grep -rsH . "$sys/class/infiniband/$device"/ports/*/*counters
  done
  if is_sonic; then
    show_output show interfaces counters
    show_output show queue counters
    show_output show queue wredcounters
    show_output show priority-group drop counters
    show_output show pfc counters
  fi
}

# Rails that no switch joins are subnets of their own. Each is listed once.
show_subnets() {
  have ibnetdiscover || return 0
  seen=
  for device in $(rdma_devices); do
    path=$sys/class/infiniband/$device
    if grep -qsx InfiniBand "$path"/ports/*/link_layer && grep -qs ACTIVE "$path"/ports/*/state; then
      case $seen in *"H-$(tr -d : <"$path/node_guid")"*) continue ;; esac
      listing=$(show_output ibnetdiscover -C "$device")
      printf '%s\n' "$listing"
      seen=$seen$listing
    fi
  done
}

main() {
  case $#:${1:-} in
    [12]:state | [12]:subnet) phase=state ;;
    [12]:before | [12]:after) phase=$1 ;;
    *)
      echo "usage: sh collect.sh state|before|after|subnet [NAME]" >&2
      return 2
      ;;
  esac
  name=${2:-$(uname -n | cut -d . -f 1)}
  case $name in *[!A-Za-z0-9._-]*)
    echo "collect.sh: a name has only letters, digits, '.', '-' and '_'" >&2
    return 2
    ;;
  esac
  echo "#railfab host=$name phase=$phase time=$(date +%s)"
  case $1 in
    state) show_state ;;
    subnet) show_subnets ;;
    before) show_counters ;;
    after)
      show_counters
      for device in $(rdma_devices); do
        show_output mlxlink -d "$device" -c -m
      done
      ;;
  esac 2>&1
  return 0
}

# Under `ssh NAME sh -s`, standard input is this script.
main "$@" </dev/null
