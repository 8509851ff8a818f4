#!/usr/bin/env bash
# The DaemonSet's own command, with its own mounts, gives the host's verdict from a new network namespace.
source "$(dirname "$0")/common.sh"

((EUID == 0)) || skip "a privileged container needs root"
python3 -c 'import yaml' || skip "there is no PyYAML"
# The pod's loop ends with the namespace's first process.
in_namespaces -mp --fork --kill-child

# The host has a slow port, a site's options, and topo in /usr/local/bin.
make_fleet
mkdir -p pod upper/etc/topo
topo detect --sysroot trees/n1 -o upper/etc/topo/good.xml
echo 'expect = /etc/topo/good.xml' >upper/etc/topo/check.conf
cp -a /etc/ld.so.cache /etc/passwd /etc/alternatives upper/etc
mount --bind upper/etc /etc
mount --bind trees/n3/sys /sys
mount --bind "$bin" /usr/local/bin
mount -t tmpfs tmpfs /var/lib
exits 1 env -i "$bin/topo" check --config /etc/topo/check.conf -f prometheus
mv out host.prom
holds host.prom 'topo_healthy 0' 'port="mlx5_1"'

python3 - "$root/share/recipes/kubernetes/daemonset.yaml" >pod.sh <<'PYTHON'
import shlex, sys, yaml
pod = yaml.safe_load(open(sys.argv[1]))["spec"]["template"]["spec"]
container, = pod["containers"]
paths = {volume["name"]: volume["hostPath"]["path"] for volume in pod["volumes"]}
print("mkdir -p", *paths.values())
for mount in container["volumeMounts"]:
    place = "pod" + mount["mountPath"]
    print("mkdir -p", place, "&& mount --rbind", paths[mount["name"]], place)
    print(f"mount -o remount,bind,{'ro' if mount.get('readOnly') else 'rw'}", place)
# The pod's own /sys would show none of the host's interfaces.
print("mount -t tmpfs tmpfs /sys")
command = ["pod" + word if word == container["volumeMounts"][0]["mountPath"] else word for word in container["command"]]
print("KUBERNETES_SERVICE_HOST=none exec", shlex.join(command + container["args"]))
PYTHON
unshare -nm sh -e pod.sh &
metrics=/var/lib/prometheus/node-exporter/topo.prom
for _ in {1..120}; do
  [[ -f $metrics ]] && break
  sleep 0.5
done
diff host.prom $metrics
