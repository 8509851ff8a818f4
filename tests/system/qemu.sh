#!/usr/bin/env bash
# A real kernel on emulated hardware: two NUMA nodes, and a PCIe switch with two NICs on the first.
source "$(dirname "$0")/common.sh"

need_programs qemu-system-x86_64 busybox cpio
kernel=$root/build/kernel
[[ -f $kernel/vmlinuz && $(uname -m) == x86_64 ]] || skip "there is no kernel; share/dev/fetch-kernel unpacks one"

mkdir -p initrd/{bin,proc,sys,dev}
cp "$(command -v busybox)" "$bin/topo" initrd/bin
cp "$kernel/e1000e.ko" initrd
for library in $(ldd initrd/bin/* 2>/dev/null | grep -oE ' /[^ ]+|\s/lib[^ ]+'); do cp --parents -L "$library" initrd; done
cat >initrd/init <<'INIT'
#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
insmod /e1000e.ko
ip link set eth0 up
for try in 1 2 3 4 5 6 7 8 9 10; do grep -q up /sys/class/net/eth0/operstate || sleep 1; done
echo
topo detect --for nccl --name guest | sed 's/^/XML /'
topo check | sed 's/^/CHECK /'
poweroff -f
INIT
chmod +x initrd/init
(cd initrd && find . | cpio --quiet -o -H newc) >initrd.cpio

timeout 400 qemu-system-x86_64 -machine q35 -accel tcg -cpu EPYC-Rome -m 1G -smp 4,sockets=2 \
  -nodefaults -display none -no-reboot -serial stdio \
  -object memory-backend-ram,id=m0,size=512M -object memory-backend-ram,id=m1,size=512M \
  -numa node,nodeid=0,cpus=0-1,memdev=m0 -numa node,nodeid=1,cpus=2-3,memdev=m1 \
  -device pxb-pcie,id=h0,bus_nr=64,numa_node=0,bus=pcie.0 -device pxb-pcie,id=h1,bus_nr=128,numa_node=1,bus=pcie.0 \
  -device pcie-root-port,id=r0,bus=h0,chassis=1 -device pcie-root-port,id=r1,bus=h1,chassis=2 \
  -device x3130-upstream,id=u,bus=r0 \
  -device xio3130-downstream,id=d0,bus=u,chassis=3 -device xio3130-downstream,id=d1,bus=u,chassis=4 \
  -device e1000e,bus=d0,romfile= -device e1000e,bus=d1,romfile= -device virtio-net-pci,bus=r1,romfile= \
  -kernel "$kernel/vmlinuz" -initrd initrd.cpio -append 'console=ttyS0 quiet panic=-1' </dev/null 2>qemu.err | tr -d '\r' >console

sed -n 's/^XML //p' console | sed -E 's/ (vendor|device|subsystem_[a-z]+)="0x[^"]*"| link_[a-z]+="[^"]*"//g' >detected.xml
diff detected.xml - <<'XML' || { cat console qemu.err && exit 1; }
<system version="1" name="guest">
  <cpu numaid="0" affinity="3" arch="x86_64" vendor="AuthenticAMD" familyid="23" modelid="49">
    <pci busid="0000:41:00.0" class="0x060400">
      <pci busid="0000:43:00.0" class="0x020000">
        <nic>
          <net name="eth0" number="0" speed="1000" port="0"/>
        </nic>
      </pci>
      <pci busid="0000:44:00.0" class="0x020000">
        <nic>
          <net name="eth1" port="0" state="down"/>
        </nic>
      </pci>
    </pci>
  </cpu>
  <cpu numaid="1" affinity="c" arch="x86_64" vendor="AuthenticAMD" familyid="23" modelid="49">
    <pci busid="0000:81:00.0" class="0x020000"/>
  </cpu>
</system>
XML
# Gigabit NICs are not for jobs, so neither fault is an error.
holds console 'warning: NIC 0000:81:00.0 is on the bus, but has no driver' 'note: port eth1 is down' \
  'no GPU found, and no error in the rest (2 warnings, 1 note)'
