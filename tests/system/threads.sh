#!/usr/bin/env bash
# Every path that uses threads, with enough input to start them. CI also runs it under ThreadSanitizer.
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
exits 0 run validate --fix hosts
holds out '300 files'
