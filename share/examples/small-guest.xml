<!-- A virtual machine with two GPUs and two NICs. It shows no PCIe switch and no link speed. -->
<system version="1" name="small-guest">
  <cpu numaid="0" affinity="0000ffff" arch="x86_64" vendor="GenuineIntel" familyid="6" modelid="143">
    <pci busid="0001:00:00.0" class="0x030200" link_speed="" link_width="0">
      <gpu dev="0" sm="90">
        <nvlink target="0002:00:00.0" count="18" tclass="0x030200"/>
      </gpu>
    </pci>
    <pci busid="0002:00:00.0" class="0x030200" link_speed="" link_width="0">
      <gpu dev="1" sm="90">
        <nvlink target="0001:00:00.0" count="18" tclass="0x030200"/>
      </gpu>
    </pci>
    <pci busid="0101:00:00.0" class="0x020700" link_speed="" link_width="0">
      <nic>
        <net name="mlx5_0" dev="0" speed="400000" port="1" guid="0xb0"/>
      </nic>
    </pci>
    <pci busid="0102:00:00.0" class="0x020700" link_speed="" link_width="0">
      <nic>
        <net name="mlx5_1" dev="1" speed="400000" port="1" guid="0xb1"/>
      </nic>
    </pci>
  </cpu>
</system>
