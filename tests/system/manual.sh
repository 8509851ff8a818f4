#!/usr/bin/env bash
# Every example in the README and the manual does what it shows.
source "$(dirname "$0")/common.sh"

need_programs python3 clush dot jq
python3 "$root/tests/system/manual.py" "$root" "$root/README.md" "$root"/docs/*.md
