#!/usr/bin/env bash
# The tests that need a mount namespace: those with stand-ins for the vendors' libraries.
source "$(dirname "$0")/common.sh"

need_namespaces
topo_tests '[live]'
