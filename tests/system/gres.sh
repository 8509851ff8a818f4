#!/usr/bin/env bash
# slurmd reads the gres.conf that topo writes for two captured AMD nodes, and its own detection agrees.
source "$(dirname "$0")/common.sh"

sysroots=$root/../shared/sysroots
[[ -d $sysroots ]] || skip "there is no $sysroots"
need_programs slurmd lstopo-no-graphics
((EUID == 0)) || skip "device files need root"
compgen -G '/usr/lib/*/slurm-wlm/gpu_rsmi.so' >/dev/null || skip "Slurm has no plugin for ROCm-SMI"
in_namespaces -nmu

hostname n1
echo 'CgroupPlugin=cgroup/v1' >cgroup.conf
export SLURM_CONF=$work/slurm.conf

# Runs `slurmd -G` with a tree as /sys, and its GPUs' device files. They are all /dev/null.
slurmd_on() {
  # shellcheck disable=SC2016
  HWLOC_XMLFILE=$work/$1.xml unshare -m bash -ec '
    mount --bind "$0/sys" /sys
    mount -t tmpfs tmpfs /sys/fs/cgroup
    mount -t tmpfs tmpfs /dev
    mkdir /dev/dri /dev/shm
    for file in /dev/null /sys/class/drm/renderD*; do mknod "${file/sys\/class\/drm/dev/dri}" c 1 3; done
    slurmd -G' "$1" 2>&1
}

files_and_cores() { sed -n 's/.*Gres Name=gpu.* File=\([^ ]*\) Cores=\([^ ]*\).*/\1 \2/p' "$1" | sort; }

for tree in mi300x-8gpu mi210-8gpu-2hives; do
  mkdir $tree
  tar -xf "$sysroots/$tree.tar.gz" -C $tree
  mkdir -p $tree/sys/fs/cgroup $tree/etc
  echo n1 >$tree/etc/hostname
  lstopo-no-graphics -i $tree --of xml $tree.xml 2>/dev/null
  printf '%s\n' ClusterName=test SlurmctldHost=n1 GresTypes=gpu SelectType=select/cons_tres ProctrackType=proctrack/linuxproc \
    "$(HWLOC_XMLFILE=$tree.xml slurmd -C | head -n 1) Gres=gpu:8" >slurm.conf

  topo bind $tree -f gres -o gres.conf
  slurmd_on $tree >ours
  exits 1 grep 'error:' ours
  (($(files_and_cores ours | wc -l) == 8))

  echo 'AutoDetect=rsmi' >gres.conf
  slurmd_on $tree >detected
  diff <(files_and_cores ours) <(files_and_cores detected)
done
