#!/usr/bin/env bash
# A real Slurm of one node: the doctor, launch, an analysis over TLS while a worker is killed and restarted, a time
# limit, and removal.
source "$(dirname "$0")/common.sh"

node=plywood-$$-slurm
new_namespace "$node"
# Slurm needs an interface with an address besides loopback.
ip -n "$node" link add eth0 type veth peer name eth1
ip -n "$node" address add 198.18.1.1/24 dev eth0
ip -n "$node" link set eth0 up
ip -n "$node" link set eth1 up
inside() { ip netns exec "$node" "$@"; }

cd "$scratch"
mkdir -m 755 state spool munge
head -c 128 /dev/urandom >munge/key
chmod 600 munge/key
export SLURM_CONF=$scratch/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(198.18.1.1)
SlurmUser=root
AuthInfo=socket=$scratch/munge/socket,cred_expire=5
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
SlurmctldLogFile=$scratch/slurmctld.log
SlurmdLogFile=$scratch/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
NodeName=$(hostname -s) NodeAddr=198.18.1.1 CPUs=8 RealMemory=8000
PartitionName=all Nodes=ALL Default=YES State=UP
PartitionName=secret Nodes=ALL Hidden=YES State=UP
END
# Slurm would look for control groups, which a namespace does not show. This plugin needs none until it is used.
echo CgroupPlugin=cgroup/v1 >cgroup.conf
inside munged --force --key-file=munge/key --socket="$scratch/munge/socket" --pid-file="$scratch/munge/pid" \
  --log-file="$scratch/munge/log" --seed-file="$scratch/munge/seed"
inside slurmctld
inside slurmd
node_is_idle() { [[ $(inside sinfo --noheader --format=%T 2>/dev/null) == idle ]]; }
eventually node_is_idle

lab="$scratch/a b'\$(touch injected);"
# The shell may be in an allocation of its own, and have its owner's likings.
habits=(SLURM_CPUS_PER_TASK=64 SLURM_MEM_PER_CPU=999999 SLURM_NTASKS=9 SQUEUE_PARTITION=none SQUEUE_STATES=FAILED)
run() { timeout 200 ip netns exec "$node" env "${habits[@]}" "$plywood" "$@"; }
client=(--cluster 198.18.1.1:7300 --credentials "$lab")
run cluster init "$lab"
write_cluster_file() {
  printf '%s\n' 'version = 1' 'name = "test"' 'launcher = "slurm"' 'credentials = "credentials.pem"' \
    'coordinator = { host = "198.18.1.1", port = 7300 }' "$@" >"$lab/cluster.toml"
}
has_both_workers() { [[ $(run cluster status "$lab" --json | grep -o '"threads":3' | wc -l) == 2 ]]; }
has_a_new_worker() { run cluster status "$lab" | grep -q '^worker-4'; }

write_cluster_file 'workers = [{ count = 1, threads = 99 }]'
expect "$(run cluster doctor "$lab" 2>&1 || true)" '^worker-1 +launch +problem +Slurm would refuse'
write_cluster_file 'workers = [{ count = 2, threads = 3, table_size = "16MiB" }]' \
  'table_servers = [{ count = 1, table_size = "16MiB" }]' 'slurm = { options = ["--partition=secret"] }'
expect "$(run cluster doctor "$lab")" '^worker-1 +network +ok'
run cluster up "$lab"
eventually has_both_workers
expect "$(inside squeue --all --noheader --format='%j %m')" 'worker-1 1360M'
expect "$(run cluster up "$lab")" 'worker-1 was there'
job=$(run analyze "${puzzle[@]}" --no-table --detach "${client[@]}")
for id in $(plywoods_in "$node"); do
  if grep -qaP '\0worker\0' "/proc/$id/cmdline"; then kill -9 "$id" && break; fi
done
eventually has_a_new_worker
expect "$(run jobs watch "$job" "${client[@]}")" 'solved in 57 moves, proven'

said=$(unshare --uts sh -c 'hostname login-2 && exec "$@"' sh ip netns exec "$node" "$plywood" cluster down "$lab" 2>&1 || true)
expect "$said" 'and this is login-2'
has_both_workers || fail "another login node has stopped something"
run cluster down "$lab"

write_cluster_file 'workers = [{ count = 1, table_size = "16MiB" }]' 'slurm = { options = ["--exclusive", "--time=1"] }'
run cluster up "$lab"
expect "$(run cluster status "$lab" --json)" '"name":"worker-1"[^}]*"threads":8'
has_a_successor() { run cluster status "$lab" | grep -q '^worker-2'; }
eventually has_a_successor
run cluster down "$lab"
run cluster down "$lab"
[[ -z $(plywoods_in "$node") && -z $(inside squeue --all --noheader) ]] || fail "a process or a job is left"
[[ ! -e $lab/test.run && -z $(find . -name injected) ]] || fail "files are left, or a path was run as code"
echo "slurm: 1 passed, 0 failed"
