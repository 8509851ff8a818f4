<system version="1" name="tray">
  <cpu numaid="0" affinity="000000ff" arch="arm64">
    <pci busid="0000:02:00.0" class="0x030200" link_speed="32.0 GT/s PCIe" link_width="16">
      <gpu dev="0" sm="100" rank="0" gdr="1">
        <nvlink target="ffff:ff:ff.0" count="18" tclass="0x068000"/>
        <c2c bw="44712" count="5"/>
      </gpu>
    </pci>
    <pci busid="0000:03:00.0" class="0x020700" link_speed="32.0 GT/s PCIe" link_width="16">
      <nic>
        <net name="mlx5_0" dev="0" speed="400000" port="1" guid="0x1" gdr="1"/>
      </nic>
    </pci>
    <pci busid="0001:02:00.0" class="0x030200" link_speed="32.0 GT/s PCIe" link_width="16">
      <gpu dev="1" sm="100" rank="1" gdr="1">
        <nvlink target="ffff:ff:ff.0" count="18" tclass="0x068000"/>
        <c2c bw="44712" count="5"/>
      </gpu>
    </pci>
    <pci busid="0001:04:00.0" class="0x020700" link_speed="32.0 GT/s PCIe" link_width="16">
      <nic>
        <net name="mlx5_1" dev="1" speed="400000" port="1" guid="0x2" gdr="1"/>
      </nic>
    </pci>
  </cpu>
  <cpu numaid="1" affinity="0000ff00" arch="arm64">
    <pci busid="0002:02:00.0" class="0x030200" link_speed="32.0 GT/s PCIe" link_width="16">
      <gpu dev="2" sm="100" rank="2" gdr="1">
        <nvlink target="ffff:ff:ff.0" count="18" tclass="0x068000"/>
        <c2c bw="44712" count="5"/>
      </gpu>
    </pci>
    <pci busid="0002:05:00.0" class="0x020700" link_speed="32.0 GT/s PCIe" link_width="16">
      <nic>
        <net name="mlx5_2" dev="2" speed="400000" port="1" guid="0x3" gdr="1"/>
      </nic>
    </pci>
    <pci busid="0003:02:00.0" class="0x030200" link_speed="32.0 GT/s PCIe" link_width="16">
      <gpu dev="3" sm="100" rank="3" gdr="1">
        <nvlink target="ffff:ff:ff.0" count="18" tclass="0x068000"/>
        <c2c bw="44712" count="5"/>
      </gpu>
    </pci>
    <pci busid="0003:06:00.0" class="0x020700" link_speed="32.0 GT/s PCIe" link_width="16">
      <nic>
        <net name="mlx5_3" dev="3" speed="400000" port="1" guid="0x4" gdr="1"/>
      </nic>
    </pci>
  </cpu>
</system>
