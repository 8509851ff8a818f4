#!/usr/bin/env bash
# Every path that uses threads, with enough input to start them. share/dev/portability runs it under ThreadSanitizer.
source "$(dirname "$0")/common.sh"

export TSAN_OPTIONS=exitcode=66
mkdir hosts
for i in {100..399}; do
  sed "s/400000/$((i % 40))000/; s/^  <cpu/\t<cpu/" "$root/share/examples/node.xml" >"hosts/n$i.xml"
done
# Without address randomisation, of which newer kernels do more than ThreadSanitizer can take.
run() { setarch "$(uname -m)" -R topo "$@"; }

exits 1 run diff hosts
cp out from-files
grep -r '' hosts | sed 's|^hosts/||; s|\.xml:|: |' >stream
exits 1 run diff - <stream
diff from-files out
exits 1 run validate hosts --against "$root/share/examples/node.json" -f json
exits 1 run check hosts --strict
cp out from-files
exits 1 run check - --strict <stream
diff from-files out
exits 1 run check hosts --expect "$root/share/examples/node.xml"
exits 1 run validate "$root/share/examples/node.xml" "$root/share/examples/mistakes.xml" --against hosts
cp -r hosts yesterday
cp "$root/share/examples/node.xml" yesterday/n100.xml
exits 1 run diff hosts --baseline yesterday
exits 0 run plan "$root/share/examples/h100.xml" --each-failure
exits 0 run validate --fix hosts
holds out '300 files'
