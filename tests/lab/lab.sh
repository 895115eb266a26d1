# shellcheck shell=bash
# Runs the output of `railfab build` on real FRR: a network namespace for each device and a veth
# pair for each link. Source it and call enter_sandbox first.

readonly frr_daemons=/usr/lib/frr
readonly lab=/run/lab
# Seconds that one check may take to come true.
readonly patience=${LAB_PATIENCE:-90}

skip() {
  echo "skipped: $*"
  exit 77
}

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

require_programs() {
  local program
  for program; do
    command -v "$program" >/dev/null || skip "$program is not installed"
  done
}

# Runs the calling script again if it takes sudo to be root.
become_root() {
  ((EUID != 0)) || return 0
  sudo -n true 2>/dev/null || skip "needs root, or sudo without a password"
  exec sudo -n setpriv --pdeathsig KILL env "RAILFAB=$RAILFAB" "LAB_PATIENCE=$patience" "$0"
}

# Runs the calling script again as process 1 of new namespaces. However the script ends, the kernel
# then ends the daemons and drops the links and files.
enter_sandbox() {
  if [[ ${1:-} == --in-sandbox && $$ == 1 ]]; then
    trap 'exit 1' INT TERM HUP
    local folder
    for folder in /run /var/tmp /etc/frr; do
      mount -t tmpfs -o mode=1777 lab "$folder"
    done
    # The configs log to syslog, and vtysh keeps a history.
    [[ ! -S /dev/log ]] || mount --bind /dev/null /dev/log
    export VTYSH_HISTFILE=/dev/null
    echo 'service integrated-vtysh-config' >/etc/frr/vtysh.conf
    umask 022
    mkdir "$lab"
    return
  fi
  become_root
  local isolate=(unshare --net --mount --pid --uts --fork --kill-child --mount-proc)
  "${isolate[@]}" true 2>/dev/null || skip "this machine does not allow new namespaces"
  "${isolate[@]}" ip link add name one type veth peer name two 2>/dev/null ||
    skip "this kernel has no veth links"
  # Not exec: unshare ignores SIGTERM while it waits, and this shell does not.
  setpriv --pdeathsig KILL "${isolate[@]}" "$0" --in-sandbox
  exit
}

# rows FILE COLUMN...: those columns of a CSV file without quotes; an empty cell reads "-".
rows() {
  awk -F, -v wanted="${*:2}" '
    NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; count = split(wanted, names, " "); next }
    { for (i = 1; i <= count; i++)
        printf "%s%s", $at[names[i]] == "" ? "-" : $at[names[i]], i < count ? " " : "\n" }' "$1"
}

# The functions below work on the build folder $out, whose name keeps its namespaces apart.

devices() { rows "$out/devices.csv" "$@"; }
links() { rows "$out/links.csv" "$@"; }
switches() { devices name tier | awk '$2 > 0 { print $1 }'; }
leaves() { devices name tier | awk '$2 == 1 { print $1 }'; }
namespace() { echo "${out##*/}-$1"; }
on() { ip netns exec "$(namespace "$1")" "${@:2}"; }
vty() { timeout "$patience" vtysh --vty_socket "$out.run/$1" "${@:2}"; }

# fabric_ports SWITCH: its ports that lead to other switches, sorted.
fabric_ports() {
  links a_device a_port b_device b_port a_address |
    awk -v name="$1" '$5 == "-" { if ($1 == name) print $2; if ($3 == name) print $4 }' | sort
}

# lab_up NAME <SPEC: builds the spec, sets $out, and starts the fabric.
lab_up() {
  out=$lab/$1
  "$RAILFAB" build - -o "$out" >/dev/null
  wire
  address_hosts
  local name job jobs=()
  for name in $(switches); do
    start_switch "$name" &
    jobs+=($!)
  done
  for job in "${jobs[@]}"; do
    wait "$job" || fail "a switch did not start"
  done
}

# Ends this fabric's daemons, by the ids that they wrote.
lab_down() {
  local file
  for file in "$out".run/*/*.pid; do
    kill -KILL "$(<"$file")"
  done
}

wire() {
  local name a a_port b b_port
  for name in $(devices name); do
    ip netns add "$(namespace "$name")"
    # A namespace inherits this setting; turning it on is frr.conf's job.
    on "$name" sh -c 'echo 0 >/proc/sys/net/ipv4/ip_forward && ip link set dev lo up'
  done
  while read -r a a_port b b_port; do
    a=$(namespace "$a") b=$(namespace "$b")
    ip link add name "$a_port" netns "$a" type veth peer name "$b_port" netns "$b"
    ip -n "$a" link set dev "$a_port" up
    ip -n "$b" link set dev "$b_port" up
  done < <(links a_device a_port b_device b_port)
}

# As in docs/configs.md: a routing table for each NIC, chosen by source address.
address_hosts() {
  local host nic address gateway table=100
  while read -r host nic address gateway; do
    [[ $address != - ]] || continue
    table=$((table + 1))
    on "$host" ip -batch - <<END
address add $address dev $nic
route add 10.0.0.0/8 via ${gateway%/*} dev $nic table $table
rule add from ${address%/*} lookup $table
END
  done < <(links a_device a_port a_address b_address)
}

start_switch() {
  local folder=$out.run/$1
  install -d -o frr -g frr "$folder"
  # BGP announces the kernel's host name, not the config's. The daemons keep their output open.
  # shellcheck disable=SC2016  # The inner shell expands these.
  on "$1" unshare --uts bash -ec '
    echo "$1" >/proc/sys/kernel/hostname
    for daemon in zebra bgpd "bfdd --bfdctl $2/bfd"; do
      $3/$daemon -d -P 0 -f /dev/null -i "$2/${daemon%% *}.pid" -z "$2/zserv" --vty_socket "$2"
    done' - "$1" "$folder" "$frr_daemons" >"$folder/log" 2>&1 </dev/null ||
    fail "FRR does not start on $1: $(<"$folder/log")"
  vty "$1" -f "$out/configs/$1/frr.conf" >"$folder/load" 2>&1 ||
    fail "$1 rejects its frr.conf: $(<"$folder/load")"
}

# eventually CLAIM CHECK SUBJECT...: polls until `CHECK SUBJECT` has held for every subject.
eventually() {
  local claim=$1 check=$2 deadline=$((SECONDS + patience)) subject finding
  (($# > 2)) || fail "$claim: there is nothing to check"
  for subject in "${@:3}"; do
    until finding=$("$check" "$subject" 2>&1); do
      ((SECONDS < deadline)) || fail "${out##*/}: $claim: not on $subject"$'\n'"$finding"
      sleep 0.2
    done
  done
  echo "ok (${SECONDS} s) ${out##*/}: $claim"
}

# same WHAT EXPECTED FOUND
same() {
  [[ $2 == "$3" ]] && return
  echo "$1: expected [${2//$'\n'/ }], found [${3//$'\n'/ }]"
  return 1
}
