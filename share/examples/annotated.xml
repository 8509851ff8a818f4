<!-- The root. Version 1 is NCCL's dialect, and 2 is RCCL's. -->
<system version="1">
  <!-- A NUMA node. Its affinity is a hexadecimal mask, here of CPUs 0 to 15. -->
  <cpu numaid="0" affinity="0000ffff" arch="x86_64" vendor="GenuineIntel" familyid="6" modelid="143">
    <!-- A PCIe switch. Its link is the one above it, here Gen5 x16 to the CPU. -->
    <pci busid="0000:11:00.0" class="0x060400" link_speed="32.0 GT/s PCIe" link_width="16">
      <!-- A GPU is a pci element that holds a gpu element. -->
      <pci busid="0000:13:00.0" class="0x030200" link_speed="32.0 GT/s PCIe" link_width="16">
        <!-- Device 0, with compute capability 9.0 and GPUDirect RDMA. -->
        <gpu dev="0" sm="90" rank="0" gdr="1">
          <!-- 18 NVLinks. The target's class says that they lead to an NVSwitch. -->
          <nvlink target="0000:f0:00.0" count="18" tclass="0x068000"/>
        </gpu>
      </pci>
      <!-- A NIC behind the same switch, so its path to the GPU is PIX. -->
      <pci busid="0000:14:00.0" class="0x020700" link_speed="32.0 GT/s PCIe" link_width="16">
        <nic>
          <!-- One net for each port. Its speed is in Mb/s. -->
          <net name="mlx5_0" dev="0" speed="400000" port="1" guid="0xa0" gdr="1"/>
        </nic>
      </pci>
    </pci>
  </cpu>
</system>
