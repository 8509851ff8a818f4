#!/usr/bin/env bash
# The real ROCm-SMI on a prepared tree, and the real HIP without a device.
source "$(dirname "$0")/common.sh"

need_namespaces
topo_make_node tree node 4
exits 0 "$with_sys" tree topo detect --probe rocm-smi,hip
if grep -qE 'could not be loaded|built without' err; then skip "$(cat err)"; fi
holds err 'HIP found no device'

links() { grep -oE '<gpu number="[0-9]+"|<xgmi .*|busid="[^"]*"'; }
sed -i 's/max_bandwidth 64000/max_bandwidth 128000/' tree/sys/class/kfd/kfd/topology/nodes/{2/io_links/1,3/io_links/0}/properties
"$with_sys" tree topo detect --probe rocm-smi | links >smi
"$with_sys" tree topo detect --probe kfd | links >from-kfd
diff smi from-kfd
(($(grep -c '<xgmi' smi) == 12 && $(grep -c 'count="2"' smi) == 2))

"$with_sys" tree topo snapshot -o snapshot.json
for command in detect 'detect --probe rocm-smi' 'detect --for sccl' check; do
  # shellcheck disable=SC2086
  diff <("$with_sys" tree topo $command 2>&1) <(topo $command --sysroot snapshot.json 2>&1)
done

# Without links on its CPU nodes the real library crashes, and KFD still answers.
"$with_sys" tree topo detect --probe kfd >whole.xml
rm -r tree/sys/class/kfd/kfd/topology/nodes/{0,1}/io_links
exits 0 "$with_sys" tree topo detect
holds err 'ROCm-SMI crashed'
diff out whole.xml
