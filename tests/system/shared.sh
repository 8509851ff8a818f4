#!/usr/bin/env bash
# Recorded answers of the real libraries, and public files, from a folder beside the checkout.
source "$(dirname "$0")/common.sh"

shared=$root/../shared
[[ -d $shared/conformance ]] || skip "there is no $shared"
need_programs python3 jq lstopo-no-graphics

python3 "$shared/conformance/check" "$bin/topo" "$shared"/conformance/*.jsonl
python3 "$shared/conformance/check" "$bin/topo" "$shared"/conformance/*.jsonl --only policy --only merge --only health --only fleet --only plan --only log --only hwloc
for cases in defaults verdict hardware log; do python3 "$shared/cases/check" "$bin/topo" "$shared/cases/$cases"; done
python3 "$shared/conformance/check" "$bin/topo" "$shared"/conformance/releases/*.jsonl --only paths --only verdict --only policy --only merge --only plan
# One row wants the 158 GB/s that were measured on two GH200 hosts. `all_reduce` is the library's own figure, and its table has 123.
python3 "$shared/cases/check" "$bin/topo" "$shared/cases/plan" >plan.out || true
diff plan.out - <<'END'
plan/plan-two-hosts: `topo plan gh200.xml --nodes 2 -f json` (exit 0) breaks: says "all_reduce": ?1[4-7]\d\b
8 passed, 1 failed
END
python3 "$shared/released/check" "$bin/topo" --include "$root/lib/include"

for archive in "$shared"/sysroots/*.tar.gz; do
  tree=$(basename "$archive" .tar.gz)
  mkdir "$tree"
  tar -xf "$archive" -C "$tree"
  topo detect --sysroot "$tree" >"$tree.xml" 2>/dev/null
  topo snapshot --sysroot "$tree" -o "$tree.json" 2>/dev/null
  for command in detect 'detect --for nccl' check; do
    # shellcheck disable=SC2086
    diff <(topo $command --sysroot "$tree" 2>&1) <(topo $command --sysroot "$tree.json" 2>&1)
  done
  exits 0 topo check "$tree"
  # A tree without proc/cpuinfo is a fragment, not a machine.
  if [[ -f $tree/proc/cpuinfo ]]; then exits 0 topo validate "$tree.xml"; fi
done
(($(grep -c '<gpu ' mi300x-cpx-63gpu.xml) == 63))
exits 0 topo check --strict mi300x-8gpu

# hwloc's view of a tree has the same GPU-NIC path types as ours.
lstopo-no-graphics -i mi300x-8gpu --of xml hwloc.xml 2>/dev/null
types_to_nics() { topo dump "$1" -f paths | grep mlx5 | cut -f 1-3 | sort; }
(($(types_to_nics hwloc.xml | wc -l) == 64))
diff <(types_to_nics hwloc.xml) <(types_to_nics mi300x-8gpu.xml)
guids() { topo dump "$1" | grep -o 'guid="[^"]*"' | sort; }
diff <(guids hwloc.xml) <(guids mi300x-8gpu.xml)
exits 0 topo diff hwloc.xml mi300x-8gpu.xml

corpus=$shared/corpus/topology
python3 "$root/tests/system/loses_nothing.py" "$corpus"/*/*.xml
# A file and its inventory are planned alike, or neither can be.
plan_of() { topo plan "$1" -f json 2>/dev/null | jq -c '[.bus_bandwidth, .all_reduce, .one_host.all_reduce, .graphs]' || true; }
for file in "$corpus"/*/*.xml; do
  topo dump "$file" -f inventory >inventory.json 2>/dev/null || continue
  diff --label "$file" --label inventory <(plan_of "$file") <(plan_of inventory.json)
done
exits 0 topo validate "$corpus"/aws-ofi-nccl/{p4d-24xl,g5.48xl}-topo.xml "$corpus"/azure-azhpc-images/ndv{4,5}-topo.xml
exits 1 topo validate "$corpus"/azure-azhpc-images/ncv4-topo.xml "$corpus"/rccl/topo_4p4h.xml
holds out '[link-to-self]' '[busid-repeated]'
for file in "$corpus"/azure-azhpc-images/ndv{2,4}-topo.2023*.xml; do
  exits 0 topo validate "$file"
  holds out '[affinity-overlap]'
done

pools() {
  topo memory --trace "$shared/memscope/$1" -f json |
    python3 -c 'import json, sys; print(*("{name} {peak}/{end}".format(**pool) for pool in json.load(sys.stdin)["devices"][0]["pools"]))'
}
[[ $(pools baseline.csv) == 'HAL 25884340/7009972 PTA 16781824/3072' ]]
[[ $(pools leaks.csv) == 'HAL 44758708/25884340 PTA 20782080/8003584' ]]
for file in "$shared"/memscope/memscope_dump_*.csv; do exits 0 topo memory --trace "$file"; done
