#!/usr/bin/env bash
# A real three-node Slurm, in namespaces of its own since it binds every address.
source "$(dirname "$0")/common.sh"

need_programs slurmctld slurmd srun munged ip jq
taskset -c 1 true || skip "there is no second CPU"
((EUID == 0)) || skip "Slurm needs root"
# The daemons end with the namespace's first process.
in_namespaces -nmup --fork --kill-child --mount-proc

ip link set lo up
ip addr add 127.0.0.2/8 dev lo
hostname localhost
mount -t tmpfs tmpfs /sys/fs/cgroup
chmod 755 .
mkdir state spool
head -c 128 /dev/urandom >munge.key
chmod 600 munge.key
echo 'CgroupPlugin=cgroup/v1' >cgroup.conf
echo 'Name=gpu File=/dev/null' >gres.conf
cat >slurm.conf <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool/%n
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd-%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
MpiDefault=none
SelectType=select/cons_tres
GresTypes=gpu
NodeName=n[1-3] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[17001-17003] $(slurmd -C | grep -o 'CPUs=.*ThreadsPerCore=[0-9]*') Gres=gpu:1
PartitionName=all Nodes=n[1-3] Default=YES State=UP
CONF
export SLURM_CONF=$work/slurm.conf
munged --force --key-file="$work/munge.key" --socket="$work/munge.socket" --pid-file="$work/munge.pid" \
  --log-file="$work/munge.log" --seed-file="$work/munge.seed"
slurmctld -D >slurmctld.log 2>&1 &
for node in n1 n2 n3; do slurmd -D -N $node >$node.log 2>&1 & done
for _ in {1..120}; do
  [[ $(sinfo -h -o '%D %t' 2>/dev/null) == '3 idle' ]] && break
  sleep 0.5
done

make_fleet
# shellcheck disable=SC2016
detect='topo detect --sysroot trees/$SLURMD_NODENAME'
timeout 60 srun -N 3 --ntasks-per-node 1 --gpus-per-node 1 --label sh -c "$detect" >stream
exits 1 topo diff - <stream
holds out 'n[1-2]: 2 hosts, the reference' 'n3: 1 host'

# On one line, which srun cuts into pieces.
timeout 60 srun -N 3 --label sh -c "$detect | tr -d '\n'" >stream
exits 1 topo diff - -f hosts <stream
[[ $(scontrol show hostnames "$(cat out)") == n3 ]]

# Slurm reads every range that topo writes.
printf '%s\n' gpu{1,2}-ib r{1,2}n1 r3n{1,2} a{08..11} >names
topo detect --sysroot trees/n1 -o baseline.xml
sed 's|$|: <system version="2"/>|' names >stream
exits 1 topo diff - --baseline baseline.xml -f hosts <stream
diff <(scontrol show hostnames "$(cat out)" | sort) <(sort names)

# Tasks get the CPUs that topo promises. On this tree the first GPU is near the second CPU.
topo_make_node crossed crossed 2
for cpu in 0 1; do
  mkdir -p crossed/sys/devices/system/cpu/cpu$cpu/topology
  echo $cpu | tee crossed/sys/devices/system/cpu/cpu$cpu/topology/{physical_package_id,thread_siblings_list} >/dev/null
  printf '%08x\n' $((2 - cpu)) >crossed/sys/devices/system/node/node$cpu/cpumap
done
topo bind crossed -f json | jq -r '.ranks[] | "3 \(.rank) \(.cpus)"' >promised
holds promised '3 0 1' '3 1 0'
# shellcheck disable=SC2016
report='echo $SLURM_LOCALID $(sed -n "s/Cpus_allowed_list://p" /proc/self/status)'
two_tasks() { timeout 60 srun -N 3 --ntasks-per-node 2 --exclusive "$@" sh -c "$report" | sort | uniq -c | sed 's/^ *//'; }
diff promised <(two_tasks --cpu-bind=none topo bind crossed --)
diff promised <(two_tasks "$(topo bind crossed -f slurm)")
# What the user has bound stays so.
diff <(printf '3 0 0\n3 1 1\n') <(two_tasks --cpu-bind=mask_cpu:1,2 topo bind crossed --)

# The health program drains a faulty node, and no node that it cannot judge.
mkdir stand-ins
printf '#!/bin/sh\necho "$@" >&2\n' >stand-ins/logger
chmod +x stand-ins/logger
state_after_check() {
  printf '%s\n' "sysroot = $work/trees/$1" "expect = $2" >check.conf
  PATH=$work/stand-ins:$PATH SLURMD_NODENAME=$1 TOPO_CONFIG=check.conf "$root/share/recipes/slurm/topo-health" 2>health.err
  sinfo -h -n "$1" -o '%E'
}
[[ $(state_after_check n1 baseline.xml) == none ]]
[[ $(state_after_check n3 absent.xml) == none ]]
holds health.err 'could not check this node' absent.xml
PATH=$work/stand-ins:$PATH SLURMD_NODENAME=n3 TOPO_CONFIG=mistyped.conf "$root/share/recipes/slurm/topo-health" 2>health.err
holds health.err 'could not check this node' mistyped.conf
[[ $(state_after_check n3 baseline.xml) == 'differs-from-expected: port mlx5_1 runs at 200 Gb/s'* ]]
scontrol update nodename=n3 state=undrain

rm -r trees/n2
timeout 60 srun -N 3 --label sh -c "$detect" >stream 2>stream.err || true
exits 2 topo diff - --hosts 'n[1-3]' <stream
holds out 'n1: 1 host, the reference' 'n3: 1 host' 'n2: did not answer'
cat stream stream.err >both
exits 2 topo diff - --hosts 'n[1-3]' <both
holds out 'n2: unreadable' 'trees/n2: cannot read' '1 unreadable'
