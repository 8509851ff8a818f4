#!/usr/bin/env bash
# with_sys.sh TREE COMMAND...: runs it in a mount namespace in which TREE/sys is /sys.
# shellcheck disable=SC2016
exec unshare -rm sh -c 'mount --bind "$0/sys" /sys && mount -t tmpfs tmpfs /dev/shm && TMPDIR=/dev/shm exec "$@"' "$@"
