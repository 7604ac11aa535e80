# A private one-node Slurm on loopback: its own munge key, ports, state and process ids.
# shellcheck shell=bash

PATH=$PATH:/usr/sbin

# The daemons listen on the address of the machine's own name, whatever slurm.conf says.
own_address() {
    getent ahostsv4 "$(uname -n)" | awk '{ print $1 }' | sort -u
}

# Prints why Slurm cannot be started here, or nothing.
slurm_obstacle() {
    local program
    [[ -z ${PERFLAB_SKIP_SLOW_TOOLS:-} ]] || { echo "PERFLAB_SKIP_SLOW_TOOLS is set" && return; }
    for program in munged slurmctld slurmd sbatch squeue scontrol ss; do
        command -v "$program" >/dev/null || { echo "$program is not installed" && return; }
    done
    ((EUID == 0)) || { echo "slurmd needs root" && return; }
    [[ $(own_address) =~ ^127[0-9.]+$ ]] || echo "this machine's name is not a loopback address"
}

# eventually SECONDS COMMAND...
eventually() {
    local deadline=$((SECONDS + $1))
    until "${@:2}"; do
        ((SECONDS < deadline)) || { echo "timed out waiting for: ${*:2}" >&2 && return 1; }
        sleep 0.1
    done
}

free_port() {
    local port
    while port=$((20000 + RANDOM % 10000)); ss -Htan | grep -qE ":($port|$((port + 1))) "; do :; done
    echo "$port"
}

write_slurm_conf() {
    local node port
    node=$(uname -n) && node=${node%%.*} && port=$(free_port)
    cat <<EOF
ClusterName=perflab
SlurmctldHost=$node($(own_address))
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$SLURM_HOME/munge.socket,cred_expire=10
SlurmUser=root
StateSaveLocation=$SLURM_HOME/state
SlurmdSpoolDir=$SLURM_HOME/spool
SlurmctldPidFile=$SLURM_HOME/slurmctld.own-pid
SlurmdPidFile=$SLURM_HOME/slurmd.own-pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MpiDefault=none
MailProg=/bin/true
KillWait=5
NodeName=$node NodeAddr=$(own_address) $(slurmd -C | grep -oE 'CPUs=.*ThreadsPerCore=[0-9]+')
PartitionName=main Nodes=ALL Default=YES State=UP
EOF
}

start_daemon() {
    "$@" >"$SLURM_HOME/$1.log" 2>&1 </dev/null 3>&- &
    echo $! >"$SLURM_HOME/$1.pid"
}

node_is_idle() {
    [[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]]
}

# Every address that the daemons listen on, one a line.
slurm_addresses() {
    local pids
    pids=$(cat "$SLURM_HOME"/{munged,slurmctld,slurmd}.pid | paste -s -d '|')
    ss -Hltunp | awk -v pattern="pid=($pids)," '$0 ~ pattern { sub(/:[0-9]+$/, "", $5); print $5 }'
}

both_listen() {
    (($(slurm_addresses | wc -l) >= 2))
}

start_slurm() {
    unset "${!SLURM_@}" "${!SBATCH_@}" "${!SQUEUE_@}"
    SLURM_HOME=$(mktemp -d /tmp/perflab-slurm.XXXXXX) # short, as a socket's path must be
    export SLURM_HOME SLURM_CONF=$SLURM_HOME/slurm.conf
    mkdir "$SLURM_HOME"/{state,spool} && chmod 755 "$SLURM_HOME"
    (umask 077 && head -c 128 /dev/urandom >"$SLURM_HOME/munge.key")
    write_slurm_conf >"$SLURM_CONF"
    start_daemon munged --foreground --socket="$SLURM_HOME/munge.socket" \
        --key-file="$SLURM_HOME/munge.key" --pid-file="$SLURM_HOME/munged.own-pid" \
        --seed-file="$SLURM_HOME/munge.seed"
    eventually 10 test -S "$SLURM_HOME/munge.socket" || return
    start_daemon slurmctld -D
    start_daemon slurmd -D
    eventually 30 both_listen &&
        same "$(slurm_addresses | sort -u)" "$(own_address)" &&
        eventually 30 node_is_idle
}

queue_is_empty() {
    [[ -z $(squeue --noheader 2>/dev/null) ]]
}

has_ended() {
    [[ $(ps -o stat= -p "$1") != [^Z]* ]]
}

stop_slurm() {
    [[ -d ${SLURM_HOME:-} ]] || return 0
    local daemon pid
    if [[ -e $SLURM_HOME/slurmd.pid ]]; then
        squeue --noheader --format=%F | xargs -r scancel || true
        eventually 20 queue_is_empty || true
    fi
    for daemon in slurmd slurmctld munged; do
        pid=$(cat "$SLURM_HOME/$daemon.pid" 2>/dev/null) || continue
        kill "$pid" 2>/dev/null || continue
        eventually 10 has_ended "$pid" || kill -9 "$pid"
    done
    rm -rf "$SLURM_HOME"
}
