# shellcheck shell=bash
# Sourced by each system test, whose argument is the build directory. The test then runs in a scratch folder,
# with the built programs first on the path.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
bin=$(cd "$1" && pwd)
# shellcheck disable=SC2034
with_sys=$root/tests/system/with_sys.sh
export PATH=$bin:$PATH:/usr/sbin:/sbin
unset "${!NCCL_@}"
script=$(realpath "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "FAILED at ${BASH_SOURCE[0]}:$LINENO: $BASH_COMMAND" >&2' ERR
cd "$work"

skip() {
  echo "skipped: $*" >&2
  [[ -z ${TOPO_NO_SKIPS:-} ]] || exit 1
  exit 77
}

need_programs() {
  local name
  for name in "$@"; do command -v "$name" >/dev/null || skip "there is no $name"; done
}

need_namespaces() {
  unshare -rm mount -t tmpfs tmpfs /dev/shm 2>/dev/null || skip "mount namespaces are not allowed"
}

# in_namespaces FLAGS...: starts this test again under unshare with those flags, unless that has happened.
in_namespaces() {
  [[ -z ${INSIDE_NAMESPACES:-} ]] || return 0
  unshare -n "$@" true || skip "namespaces are not allowed"
  INSIDE_NAMESPACES=1 unshare "$@" "$script" "$bin"
  exit
}

# exits STATUS COMMAND...: runs it with its output in ./out and ./err.
exits() {
  local wanted=$1 status=0
  shift
  "$@" >out 2>err || status=$?
  ((status == wanted)) || { echo "$*: status $status, not $wanted" && cat out err && return 1; } >&2
}

# holds FILE TEXT...
holds() {
  local file=$1 text
  shift
  for text in "$@"; do
    grep -qF -- "$text" "$file" || { echo "$file lacks: $text" && head -c 4000 "$file" && return 1; } >&2
  done
}

# Trees for the hosts n1 to n4, with a slow port on n3.
make_fleet() {
  local host
  for host in n1 n2 n3 n4; do topo_make_node trees/$host $host 4; done
  echo '200 Gb/sec (4X HDR)' >trees/n3/sys/class/infiniband/mlx5_1/ports/1/rate
}
