"""Writes a made-up cluster of two designs: hosts/ with inventories, fabric.txt and runs/.

    cluster.py FOLDER HOSTS [SEED]

With a seed it plants one fault of each kind, on hosts that the seed chooses, and prints which.
It needs topo and topo_make_node on the path.
"""

import copy
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

HOSTS_PER_GROUP = 32
GROUPS_PER_POD = 16
SPINES = 8


def detected(gpus):
    with tempfile.TemporaryDirectory() as tree:
        subprocess.run(['topo_make_node', tree, 'node', str(gpus)], check=True)
        return json.loads(subprocess.check_output(['topo', 'detect', tree, '-f', 'inventory']))


def designs():
    """Each design's inventory, and the GB/s that two of its hosts reach."""
    large, small = detected(8), detected(4)
    for gpu in small['gpus']:
        gpu.update(model='Instinct MI210', device='0x740f', architecture='gfx90a', compute_units=104)
    for node in large, small:
        node['model'] = f'Example Server {len(node["gpus"])}G'
        for bridge in node['bridges']:
            bridge.update(acs_redirects=False, acs_control='0x0000')
        for gpu in node['gpus']:
            gpu.update(iommu='passthrough', slot=f'OAM{gpu["number"]}', memory_errors=0)
        for number, nic in enumerate(node['nics']):
            nic['slot'] = f'PCIe{number + 1}'
    return (large, 322), (small, 142)


class Host:
    def __init__(self, number, name, design):
        self.number, self.name = number, name
        self.design, self.speed = design
        self.edit = None  # changes its inventory
        self.leaves = [f'leaf{number // HOSTS_PER_GROUP}-{rail}' for rail in range(len(self.design['nics']))]
        self.rates = ['4xNDR'] * len(self.leaves)
        self.wrong_values = 0

    def guid(self, rail):
        return 0x0200000100000000 + 256 * self.number + rail

    def inventory(self):
        node = copy.deepcopy(self.design) if self.edit else self.design
        node.update(name=self.name, serial=f'SRV{70000 + self.number}')
        for place, gpu in enumerate(node['gpus']):
            gpu.update(serial=f'G{900000 + 8 * self.number + place}', unique_id=f'{self.guid(place):016x}')
        for rail, nic in enumerate(node['nics']):
            nic['serial'] = f'MT{2400000 + 8 * self.number + rail}'
            nic['ports'][0].update(guid=f'{self.guid(rail):#018x}', port_guid=f'{self.guid(rail):#018x}')
        if self.edit:
            self.edit(node)
        return json.dumps(node)


def cut_links(node, *busids):
    """Removes the links between these GPUs, or of one GPU all of them."""
    for gpu in node['gpus']:
        if len(busids) == 1 or gpu['busid'] in busids:
            gpu['links'] = [link for link in gpu['links'] if link['target'] not in busids]


def lose_gpu(host):
    def edit(node):
        lost = node['gpus'].pop(2)['busid']
        cut_links(node, lost)
        node['bridges'] = [bridge for bridge in node['bridges'] if lost not in (bridge['from'], bridge['to'])]
    host.edit, host.speed = edit, None


def lose_gpu_link(host):
    host.speed *= 0.6
    host.edit = lambda node: cut_links(node, node['gpus'][0]['busid'], node['gpus'][1]['busid'])


def halve_link(host):
    host.speed *= 0.6
    host.edit = lambda node: node['nics'][1].update(current_link_lanes=8)


def unplug_port(host):
    host.speed *= 0.6
    host.edit = lambda node: node['nics'][3]['ports'][0].update(up=False)
    host.rates[3] = None


def slow_port(host):
    host.speed *= 0.5
    host.edit = lambda node: node['nics'][2]['ports'][0].update(megabits=100000)
    host.rates[2] = '1xNDR'


def spoil_memory(host):
    host.edit = lambda node: node['gpus'][1].update(memory_errors=4)


def change_firmware(host):
    host.edit = lambda node: node['gpus'][3].update(firmware='113-OTHER')


def swap_cables(host):
    host.leaves[:2] = host.leaves[1], host.leaves[0]


def run_slowly(host):
    host.speed *= 0.55


def compute_wrongly(host):
    host.wrong_values = 3


FAULTS = (lose_gpu, lose_gpu_link, halve_link, unplug_port, slow_port, spoil_memory, change_firmware, swap_cables,
          run_slowly, compute_wrongly)


def fabric(hosts, short_leaf):
    """As ibnetdiscover prints it. Each leaf has a link to each spine of its pod; `short_leaf` lacks half."""
    switches, adapters = {}, []

    def next_port(switch):
        guid, lines = switches.setdefault(switch, (0x0200000000000100 + len(switches), []))
        return f'"S-{guid:016x}"[{len(lines) + 1}]', f'"MF0;{switch}:MQM9700/U1"', lines

    def join(lower, upper):
        ends = next_port(lower), next_port(upper)
        for (_, _, lines), (port, description, _) in (ends, ends[::-1]):
            lines.append(f'{port}\t\t# {description} lid 0 4xNDR')

    pods = {}
    for host in hosts:
        for rail, leaf in enumerate(host.leaves):
            pods[leaf] = host.number // (HOSTS_PER_GROUP * GROUPS_PER_POD)
            port, description, lines = next_port(leaf)
            guid, own, rate = host.guid(rail), f'"{host.name} mlx5_{rail}"', host.rates[rail]
            if not rate:
                lines.append(None)
                continue
            lines.append(f'"H-{guid:016x}"[1]({guid:x})\t\t# {own} lid 0 {rate}')
            adapters.append(f'Ca\t1 "H-{guid:016x}"\t\t# {own}\n'
                            f'[1]({guid:x})\t{port}\t\t# lid 0 lmc 0 {description} lid 0 {rate}\n')
    for leaf, pod in pods.items():
        for spine in range(SPINES // 2 if leaf == short_leaf else SPINES):
            join(leaf, f'spine{pod}-{spine}')
    for pod in set(pods.values()) if max(pods.values()) > 0 else ():
        for spine in range(SPINES):
            join(f'spine{pod}-{spine}', f'core{spine}')
    records = [f'Switch\t200 "S-{guid:016x}"\t\t# "MF0;{name}:MQM9700/U1" enhanced port 0 lid 0 lmc 0\n' +
               ''.join(f'[{port + 1}]\t{line}\n' for port, line in enumerate(lines) if line)
               for name, (guid, lines) in switches.items()]
    return '#\n# Topology file: made up\n#\n\n' + '\n'.join(records + adapters)


def table(pair, peak):
    """As all_reduce_perf prints it."""
    ranks = [(host.name, gpu) for host in pair for gpu in range(len(host.design['gpus']))]
    wrong = sum(host.wrong_values for host in pair)
    lines = ['# nThread 1 nGpus 1 minBytes 1048576 maxBytes 8589934592 step: 8192(factor)', '#', '# Using devices']
    lines += [f'#  Rank {rank:2} Group  0 Pid   7530 on {name:>10} device  {gpu} [0x{gpu + 1}3] AMD Instinct'
              for rank, (name, gpu) in enumerate(ranks)]
    lines.append('#       size         count      type   redop    root' + '     time   algbw   busbw #wrong' * 2)
    for size, bus in (1 << 20, peak / 20), (1 << 33, peak):
        algorithm = bus * len(ranks) / (2 * len(ranks) - 2)
        half = f'  {size / algorithm / 1000:7.1f}  {algorithm:6.2f}  {bus:6.2f} {wrong:6}'
        lines.append(f'{size:12}  {size // 4:12}     float     sum      -1{half}{half}')
    lines += [f'# Out of bounds values : {wrong} {"FAILED" if wrong else "OK"}', f'# Avg bus bandwidth    : {peak / 2:.1f}']
    return '\n'.join(lines) + '\n'


def write_cluster(folder, count, seed=None):
    """Returns the host or leaf that has each fault."""
    large, small = designs()
    digits = max(3, len(str(count)))
    hosts = [Host(number, f'gpu{number + 1:0{digits}}', small if 4 * number >= 3 * count else large)
             for number in range(count)]
    chance = random.Random(seed or 0)
    planted = {}
    if seed is not None:
        for fault, host in zip(FAULTS, chance.sample(hosts, len(FAULTS))):
            fault(host)
            planted[fault.__name__] = host.name
        planted['few_uplinks'] = chance.choice(hosts).leaves[2]
    for part in 'hosts', 'runs':
        (folder / part).mkdir(parents=True)
    for host in hosts:
        (folder / 'hosts' / f'{host.name}.json').write_text(host.inventory())
    (folder / 'fabric.txt').write_text(fabric(hosts, planted.get('few_uplinks')))
    # Each host runs with both of its neighbours of the same design.
    for design, _ in large, small:
        alike = [host for host in hosts if host.design is design and host.speed]
        for pair in zip(alike, alike[1:] + alike[:1]) if len(alike) > 2 else ():
            peak = min(host.speed for host in pair) * chance.uniform(0.98, 1.02)
            (folder / 'runs' / f'{pair[0].name}-{pair[1].name}.txt').write_text(table(pair, peak))
    return planted


if __name__ == '__main__':
    for kind, where in write_cluster(Path(sys.argv[1]), *map(int, sys.argv[2:])).items():
        print(kind, where)
