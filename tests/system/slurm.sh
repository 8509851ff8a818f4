#!/usr/bin/env bash
# A real three-node Slurm, in namespaces of its own since it binds every address.
source "$(dirname "$0")/common.sh"

need_programs slurmctld slurmd srun munged ip
((EUID == 0)) || skip "Slurm needs root"
if [[ -z ${INSIDE_NAMESPACES:-} ]]; then
  unshare -nmup --fork true || skip "namespaces are not allowed"
  # The daemons end with the namespace's first process.
  INSIDE_NAMESPACES=1 unshare -nmup --fork --kill-child --mount-proc "$root/tests/system/slurm.sh" "$bin"
  exit
fi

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
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
GresTypes=gpu
NodeName=n[1-3] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[17001-17003] Gres=gpu:1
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

rm -r trees/n2
timeout 60 srun -N 3 --label sh -c "$detect" >stream 2>stream.err || true
exits 2 topo diff - --hosts 'n[1-3]' <stream
holds out 'n1: 1 host, the reference' 'n3: 1 host' 'n2: did not answer'
cat stream stream.err >both
exits 2 topo diff - --hosts 'n[1-3]' <both
holds out 'n2: unreadable' 'trees/n2: cannot read' '1 unreadable'
