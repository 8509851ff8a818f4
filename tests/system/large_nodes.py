"""Topologies of any size, each as its parts."""

ROOT, END = '<system version="1">', "</system>"


def node(devices, speed):
    yield ROOT + '<cpu numaid="0" arch="arm64">\n'
    for i in range(devices):
        link = f'link_speed="{speed}" link_width="16"'
        yield (f'<pci busid="{i:04x}:01:00.0" class="0x060400" {link}><pci busid="{i:04x}:02:00.0" class="0x030200" {link}>'
               f'<gpu dev="{i}" sm="90" rank="{i}"><nvlink count="18" tclass="0x068000"/></gpu></pci>'
               f'<pci busid="{i:04x}:03:00.0" class="0x020700" {link}><nic><net name="mlx5_{i}" dev="{i}"/></nic></pci></pci>\n')
    yield "</cpu>" + END


def many_nics(count):
    link = 'link_speed="32 GT/s" link_width="16"'
    yield ROOT + f'<cpu numaid="0" arch="arm64"><pci busid="0000:01:00.0" class="0x030200" {link}><gpu dev="0" sm="90" rank="0"/></pci>\n'
    for i in range(count):
        yield f'<pci busid="{i + 1:04x}:03:00.0" class="0x020700" {link}><nic><net name="mlx5_{i}" dev="{i}" speed="400000"/></nic></pci>\n'
    yield "</cpu>" + END


def equally_near(count):
    """GPUs and NICs under one switch, without GPUDirect, so that policy rewrites every path between them."""
    link = 'link_speed="32 GT/s" link_width="16"'
    yield ROOT + f'<cpu numaid="0" arch="arm64"><pci busid="0000:01:00.0" class="0x060400" {link}>\n'
    for i in range(count):
        yield (f'<pci busid="{i:04x}:02:00.0" class="0x030200" {link}><gpu dev="{i}" sm="90" rank="{i}" gdr="0"><nvlink count="18" tclass="0x068000"/></gpu></pci>'
               f'<pci busid="{i:04x}:03:00.0" class="0x020700" {link}><nic><net name="mlx5_{i}" dev="{i}" speed="400000"/></nic></pci>\n')
    yield "</pci></cpu>" + END
