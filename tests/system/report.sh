#!/usr/bin/env bash
# The HTML report in headless Chromium.
source "$(dirname "$0")/common.sh"

need_programs chromium python3
python3 "$root/tests/system/report.py"
