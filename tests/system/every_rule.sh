#!/usr/bin/env bash
# Every rule that the program knows has fired in one of the tests that ctest has just run.
source "$(dirname "$0")/common.sh"
need_programs jq

topo validate "$root/share/examples/node.xml" -f sarif | jq -r '.runs[0].tool.driver.rules[].id' | sort >known
(($(wc -l <known) > 100))
sort -u "$TOPO_FIRED_RULES" | comm -23 known - >unfired
[[ ! -s unfired ]] || { echo "no test fires:" && cat unfired && exit 1; } >&2
