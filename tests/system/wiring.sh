#!/usr/bin/env bash
# `topo network` on known answers, and judged by the real ibnetdiscover, lldpd and slurmctld.
source "$(dirname "$0")/common.sh"

shared=$root/../shared
recipes=$shared/network
[[ -d $recipes ]] || skip "there is no $recipes"
need_programs python3 jq ibsim ibsim-run opensm ibnetdiscover lldpd slurmctld sbatch ip ss
((EUID == 0)) || skip "the simulator, lldpd and Slurm need root"
# The namespaces of the hosts are named under /run, and every daemon ends with the first process.
in_namespaces -mp --fork --kill-child --mount-proc
mount -t tmpfs tmpfs /run
mkdir /run/lldpd
chmod 755 .

findings() { topo network "$@" -f json | jq -r '.diagnostics[] | "\(.severity) \(.rule) \(if .range == "" then .place else .range end)"'; }

python3 "$recipes/check" "$bin/topo" --count 200

corpus=$shared/corpus/network
tar -xf "$corpus/plafrim-hwloc.tar.gz"
(($(topo network "$corpus/plafrim-p.txt" hwloc -f json | jq .counts.hosts_with_inventory) == 119))
# Its three leaves of management hosts are meant to have few uplinks.
(($(zcat "$corpus/selene-compute.txt.gz" | findings - | grep -c ^warning) == 13))

python3 "$recipes/fat-tree.py" >sound.net
python3 "$recipes/fat-tree.py" swap cross slow narrow missing >faulty.net
"$recipes/ibsim.sh" sound.net sound
"$recipes/ibsim.sh" faulty.net faulty
cat >wanted <<'END'
warning network-off-rail gpu003
warning network-slow-link gpu008
warning network-few-uplinks leaf1-1
warning network-slow-link leaf0-2
note network-other-group gpu005
note network-other-group gpu011
END
for form in no-sm default ibnetdiscover-{g,f,p,s,m}; do
  exits 0 topo network --strict "sound/$form.txt"
  findings "faulty/$form.txt" | diff wanted -
done
exits 0 topo network --strict sound/ibnetdiscover-map.txt
exits 0 topo network faulty/default.txt --baseline sound/ibnetdiscover-p.txt
holds out '4 cables moved, 1 lost, 2 slowed'
for form in ibnetdiscover-l iblinkinfo iblinkinfo-l; do
  exits 2 topo network "sound/$form.txt"
  holds err 'give the output of'
done

topo network sound/default.txt -f slurm >topology.conf
"$recipes/slurm.sh" topology.conf 'gpu[001-012]' 6 9 >placed
grep -qE -- '^-N 6: gpu\[(001-006|007-012)\] ' placed
grep -qE -- '^-N 9: gpu\[' placed
exits 1 grep -i fatal placed

# With its own four hosts, one swap leaves too few on their rails to tell.
sed 's/gpu4 lone/gpu4 gpu5 lone/; s/in 1 2 3 4;/in 1 2 3 4 5;/' "$recipes/lldp.sh" >lldp.sh
bash lldp.sh heard
for form in json0 json; do
  mkdir $form
  for host in gpu{1..5}; do cp "heard/$host.$form" "$form/$host.json"; done
  exits 0 topo network $form
  holds out 'gpu3: note: the cables of rail0 and rail1 are swapped' 'rail1 is on leaf0.example port swp3'
  exits 0 topo network $form/gpu[1-4].json
  holds out 'most ports keep to rails, but over a fifth do not'
done
for form in keyvalue plain; do
  exits 2 topo network "heard/gpu1.$form"
  holds err 'lldpctl -f json0'
done
