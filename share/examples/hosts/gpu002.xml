<system version="2" name="gpu002">
  <cpu numaid="0" affinity="000000ff" arch="x86_64" vendor="AuthenticAMD" familyid="175" modelid="17">
    <pci busid="0000:11:00.0" class="0x060400" vendor="0x1000" device="0xc030" subsystem_vendor="0x1000" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
      <pci busid="0000:13:00.0" class="0x120000" vendor="0x1002" device="0x74a1" subsystem_vendor="0x1002" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
        <gpu number="0" sm="304" gcn="gfx942" arch="38911" rank="0" unique_id="e3aa140f9a5f9e13">
          <xgmi target="0000:23:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:33:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:43:00.0" count="1" tclass="0x120000"/>
        </gpu>
      </pci>
      <pci busid="0000:14:00.0" class="0x020700" vendor="0x15b3" device="0x1021" subsystem_vendor="0x15b3" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
        <nic>
          <net name="mlx5_0" number="0" speed="400000" port="1" guid="0x141cbc0103dd6838" gdr="1"/>
        </nic>
      </pci>
    </pci>
    <pci busid="0000:21:00.0" class="0x060400" vendor="0x1000" device="0xc030" subsystem_vendor="0x1000" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
      <pci busid="0000:23:00.0" class="0x120000" vendor="0x1002" device="0x74a1" subsystem_vendor="0x1002" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
        <gpu number="1" sm="304" gcn="gfx942" arch="38911" rank="1" unique_id="e3aa140f9a5f9e23">
          <xgmi target="0000:13:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:33:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:43:00.0" count="1" tclass="0x120000"/>
        </gpu>
      </pci>
      <pci busid="0000:24:00.0" class="0x020700" vendor="0x15b3" device="0x1021" subsystem_vendor="0x15b3" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
        <nic>
          <net name="mlx5_1" number="1" speed="400000" port="1" guid="0x241cbc0103dd6838" gdr="1"/>
        </nic>
      </pci>
    </pci>
  </cpu>
  <cpu numaid="1" affinity="0000ff00" arch="x86_64" vendor="AuthenticAMD" familyid="175" modelid="17">
    <pci busid="0000:31:00.0" class="0x060400" vendor="0x1000" device="0xc030" subsystem_vendor="0x1000" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
      <pci busid="0000:33:00.0" class="0x120000" vendor="0x1002" device="0x74a1" subsystem_vendor="0x1002" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
        <gpu number="2" sm="304" gcn="gfx942" arch="38911" rank="2" unique_id="e3aa140f9a5f9e33">
          <xgmi target="0000:13:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:23:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:43:00.0" count="1" tclass="0x120000"/>
        </gpu>
      </pci>
      <pci busid="0000:34:00.0" class="0x020700" vendor="0x15b3" device="0x1021" subsystem_vendor="0x15b3" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
        <nic>
          <net name="mlx5_2" number="2" speed="400000" port="1" guid="0x341cbc0103dd6838" gdr="1"/>
        </nic>
      </pci>
    </pci>
    <pci busid="0000:41:00.0" class="0x060400" vendor="0x1000" device="0xc030" subsystem_vendor="0x1000" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
      <pci busid="0000:43:00.0" class="0x120000" vendor="0x1002" device="0x74a1" subsystem_vendor="0x1002" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
        <gpu number="3" sm="304" gcn="gfx942" arch="38911" rank="3" unique_id="e3aa140f9a5f9e43">
          <xgmi target="0000:13:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:23:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:33:00.0" count="1" tclass="0x120000"/>
        </gpu>
      </pci>
      <pci busid="0000:44:00.0" class="0x020700" vendor="0x15b3" device="0x1021" subsystem_vendor="0x15b3" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
        <nic>
          <net name="mlx5_3" number="3" speed="400000" port="1" guid="0x441cbc0103dd6838" gdr="1"/>
        </nic>
      </pci>
    </pci>
  </cpu>
</system>
