#!/usr/bin/env bash
# with_sys.sh TREE COMMAND...: runs it in a mount namespace in which TREE/sys is /sys. /dev has the files of TREE/dev, and
# kfd if the tree has that driver; TREE/run, if there is one, is /run. The command has no privilege over files.
set -e
if [[ -z ${TOPO_IN_NAMESPACE-} ]]; then TOPO_IN_NAMESPACE=1 exec unshare -rm "$0" "$@"; fi
unset TOPO_IN_NAMESPACE
tree=$(realpath "$1")
shift
mount --bind "$tree/sys" /sys
mount -t tmpfs tmpfs /mnt
for name in null zero urandom; do
  : >/mnt/$name
  mount --bind /dev/$name /mnt/$name
done
ln -s /proc/self/fd /mnt/fd
mkdir /mnt/shm
if [[ -d /sys/class/kfd ]]; then : >/mnt/kfd; fi
if [[ -d $tree/dev ]]; then cp -R --preserve=mode --attributes-only "$tree"/dev/* /mnt; fi
mount --rbind /mnt /dev
if [[ -d $tree/run ]]; then mount --bind "$tree/run" /run; fi
TMPDIR=/dev/shm exec setpriv --bounding-set=-dac_override,-dac_read_search "$@"
