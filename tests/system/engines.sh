#!/usr/bin/env bash
# The real clush and pdsh with their exec workers, and ClusterShell's own folding.
source "$(dirname "$0")/common.sh"

need_programs clush pdsh nodeset python3
make_fleet

# n5 has no tree, so its topo fails.
for engine in clush pdsh; do
  $engine -R exec -w 'n[1-5]' topo detect --sysroot trees/%h >stream 2>stream.err || true
  exits 2 topo diff - --hosts 'n[1-5]' <stream
  holds out 'n[1-2,4]: 3 hosts, the reference' 'n3: 1 host' 'mlx5_1 runs at 200 Gb/s' 'n5: did not answer'
  $engine -R exec -w 'n[1-5]' topo detect --sysroot trees/%h >stream 2>&1 || true
  exits 2 topo diff - <stream
  holds out 'n[1-2,4]: 3 hosts' 'n5: unreadable' 'trees/n5: cannot read'
done

echo 113-OLD | tee trees/n4/sys/bus/pci/devices/0000:?3:00.0/vbios_version >/dev/null
clush -R exec -w 'n[1-4]' topo detect --sysroot trees/%h -f inventory >stream
exits 1 topo diff - <stream
holds out 'n[1-2]: 2 hosts, the reference' 'have firmware 113-OLD instead of 113-TEST'
exits 1 topo check --strict - -f hosts <stream
[[ $(cat out) == 'n[3-4]' ]]

clush -R exec -w 'n[1-4]' --outdir hosts topo detect --sysroot trees/%h >/dev/null
exits 1 topo diff hosts -f hosts
[[ $(cat out) == n3 ]]

# With a baseline that none of them matches, --format hosts folds whatever names it is given.
topo detect --sysroot trees/n1 -o baseline.xml
folded() { sed 's|$|: <system version="2"/>|' names | topo diff - --baseline baseline.xml -f hosts || (($? == 1)); }
for seed in 1 2 3 4 5 6; do
  python3 - $seed >names <<'PYTHON'
import random, sys
random.seed(int(sys.argv[1]))
for pattern in "gpu%03d", "n%d", "ib-n%02d":
    print(*(pattern % i for i in random.sample(range(120), 70)), sep="\n")
print("login", *(f"r{r}n{n}" for r in range(1, 4) for n in range(8, 12)), sep="\n")
PYTHON
  diff <(folded) <(nodeset -f <names)
  # Of an irregular grid there are many right foldings, so these must only name the same hosts.
  python3 -c "import random; random.seed($seed); print(*{f'r{random.randrange(4)}n{random.randrange(12)}' for _ in range(30)}, sep='\n')" >names
  seq -f 'n%02g-ib' 5 >>names
  diff <(nodeset -e -S '\n' "$(folded)" | sort) <(sort names)
done
