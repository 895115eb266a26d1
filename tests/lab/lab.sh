# shellcheck shell=bash
# For tests that start real daemons. Source it and call enter_sandbox first.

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
  exec sudo -n setpriv --pdeathsig KILL env "RAILFAB=$RAILFAB" "LAB_PATIENCE=$patience" \
    "FRR_10_ROOT=${FRR_10_ROOT:-}" "FRR_SETTINGS=${FRR_SETTINGS:-}" "$0" "$@"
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
  become_root "$@"
  local isolate=(unshare --net --mount --pid --uts --fork --kill-child --mount-proc)
  "${isolate[@]}" true 2>/dev/null || skip "this machine does not allow new namespaces"
  "${isolate[@]}" ip link add name one type veth peer name two 2>/dev/null ||
    skip "this kernel has no veth links"
  # Not exec: unshare ignores SIGTERM while it waits, and this shell does not.
  setpriv --pdeathsig KILL "${isolate[@]}" "$0" --in-sandbox "$@"
  exit
}

# In a sandbox: names this host `head`, and lets Slurm's daemons resolve that.
become_slurm_head() {
  hostname head
  echo '127.0.0.1 localhost head' >"$lab/hosts"
  mount --bind "$lab/hosts" /etc/hosts
  ip link set lo up
  # With no second address, getaddrinfo finds none.
  ip address add 127.0.0.2/8 dev lo
}

all_idle() { [[ $(sinfo --noheader --format '%D %t') == '4 idle' ]]; }

# start_slurm SETTING...: in a sandbox, starts a Slurm of the nodes gpu[001-004].
start_slurm() {
  local node
  become_slurm_head
  chmod 755 /run
  mkdir "$lab/saved" /run/munge
  export SLURM_CONF=$lab/slurm.conf
  cat >"$SLURM_CONF" <<END
ClusterName=lab
SlurmctldHost=head
SlurmUser=root
StateSaveLocation=$lab/saved
SlurmdSpoolDir=$lab/spool-%n
SlurmdPidFile=$lab/%n.pid
SlurmctldLogFile=$lab/slurmctld.log
SlurmdLogFile=$lab/%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MailProg=/bin/true
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
$(printf '%s\n' "$@")
NodeName=gpu[001-004] NodeHostname=head Port=[17001-17004] CPUs=2
PartitionName=all Nodes=ALL Default=YES
END
  (umask 077 && head -c 128 /dev/urandom >"$lab/munge.key")
  munged --force --key-file "$lab/munge.key" --log-file "$lab/munge.log" --seed-file "$lab/munge.seed"
  slurmctld
  for node in gpu00{1..4}; do slurmd -N "$node"; done
  eventually "the nodes are up" all_idle
}

# rows FILE COLUMN...: those columns of a CSV file without quotes; an empty cell reads "-".
rows() {
  awk -F, -v wanted="${*:2}" '
    NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; count = split(wanted, names, " "); next }
    { for (i = 1; i <= count; i++)
        printf "%s%s", $at[names[i]] == "" ? "-" : $at[names[i]], i < count ? " " : "\n" }' "$1"
}

# eventually CLAIM CHECK ARGUMENT...: polls until the check holds.
eventually() {
  local deadline=$((SECONDS + patience)) finding
  until finding=$("${@:2}" 2>&1); do
    ((SECONDS < deadline)) || fail "$1"$'\n'"$finding"
    sleep 0.2
  done
  echo "ok ($SECONDS s) $1"
}

# same WHAT EXPECTED FOUND
same() {
  [[ $2 == "$3" ]] && return
  echo "$1: expected [${2//$'\n'/ }], found [${3//$'\n'/ }]"
  return 1
}
