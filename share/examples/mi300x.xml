<system version="2" name="mi300x">
  <cpu numaid="0" affinity="000000ff" arch="x86_64" vendor="GenuineIntel" familyid="6" modelid="143">
    <pci busid="0000:11:00.0" class="0x060400" vendor="0x1000" device="0xc030" subsystem_vendor="0x1000" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
      <pci busid="0000:13:00.0" class="0x120000" vendor="0x1002" device="0x74a1" subsystem_vendor="0x1002" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
        <gpu number="0" sm="304" gcn="gfx942" arch="38911" rank="0" unique_id="e3aa140f9a5f9e13">
          <xgmi target="0000:23:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:33:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:43:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:53:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:63:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:73:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:83:00.0" count="1" tclass="0x120000"/>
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
          <xgmi target="0000:53:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:63:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:73:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:83:00.0" count="1" tclass="0x120000"/>
        </gpu>
      </pci>
      <pci busid="0000:24:00.0" class="0x020700" vendor="0x15b3" device="0x1021" subsystem_vendor="0x15b3" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
        <nic>
          <net name="mlx5_1" number="1" speed="400000" port="1" guid="0x241cbc0103dd6838" gdr="1"/>
        </nic>
      </pci>
    </pci>
    <pci busid="0000:31:00.0" class="0x060400" vendor="0x1000" device="0xc030" subsystem_vendor="0x1000" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
      <pci busid="0000:33:00.0" class="0x120000" vendor="0x1002" device="0x74a1" subsystem_vendor="0x1002" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
        <gpu number="2" sm="304" gcn="gfx942" arch="38911" rank="2" unique_id="e3aa140f9a5f9e33">
          <xgmi target="0000:13:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:23:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:43:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:53:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:63:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:73:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:83:00.0" count="1" tclass="0x120000"/>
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
          <xgmi target="0000:53:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:63:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:73:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:83:00.0" count="1" tclass="0x120000"/>
        </gpu>
      </pci>
      <pci busid="0000:44:00.0" class="0x020700" vendor="0x15b3" device="0x1021" subsystem_vendor="0x15b3" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
        <nic>
          <net name="mlx5_3" number="3" speed="400000" port="1" guid="0x441cbc0103dd6838" gdr="1"/>
        </nic>
      </pci>
    </pci>
  </cpu>
  <cpu numaid="1" affinity="0000ff00" arch="x86_64" vendor="GenuineIntel" familyid="6" modelid="143">
    <pci busid="0000:51:00.0" class="0x060400" vendor="0x1000" device="0xc030" subsystem_vendor="0x1000" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
      <pci busid="0000:53:00.0" class="0x120000" vendor="0x1002" device="0x74a1" subsystem_vendor="0x1002" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
        <gpu number="4" sm="304" gcn="gfx942" arch="38911" rank="4" unique_id="e3aa140f9a5f9e53">
          <xgmi target="0000:13:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:23:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:33:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:43:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:63:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:73:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:83:00.0" count="1" tclass="0x120000"/>
        </gpu>
      </pci>
      <pci busid="0000:54:00.0" class="0x020700" vendor="0x15b3" device="0x1021" subsystem_vendor="0x15b3" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
        <nic>
          <net name="mlx5_4" number="4" speed="400000" port="1" guid="0x541cbc0103dd6838" gdr="1"/>
        </nic>
      </pci>
    </pci>
    <pci busid="0000:61:00.0" class="0x060400" vendor="0x1000" device="0xc030" subsystem_vendor="0x1000" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
      <pci busid="0000:63:00.0" class="0x120000" vendor="0x1002" device="0x74a1" subsystem_vendor="0x1002" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
        <gpu number="5" sm="304" gcn="gfx942" arch="38911" rank="5" unique_id="e3aa140f9a5f9e63">
          <xgmi target="0000:13:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:23:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:33:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:43:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:53:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:73:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:83:00.0" count="1" tclass="0x120000"/>
        </gpu>
      </pci>
      <pci busid="0000:64:00.0" class="0x020700" vendor="0x15b3" device="0x1021" subsystem_vendor="0x15b3" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
        <nic>
          <net name="mlx5_5" number="5" speed="400000" port="1" guid="0x641cbc0103dd6838" gdr="1"/>
        </nic>
      </pci>
    </pci>
    <pci busid="0000:71:00.0" class="0x060400" vendor="0x1000" device="0xc030" subsystem_vendor="0x1000" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
      <pci busid="0000:73:00.0" class="0x120000" vendor="0x1002" device="0x74a1" subsystem_vendor="0x1002" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
        <gpu number="6" sm="304" gcn="gfx942" arch="38911" rank="6" unique_id="e3aa140f9a5f9e73">
          <xgmi target="0000:13:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:23:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:33:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:43:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:53:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:63:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:83:00.0" count="1" tclass="0x120000"/>
        </gpu>
      </pci>
      <pci busid="0000:74:00.0" class="0x020700" vendor="0x15b3" device="0x1021" subsystem_vendor="0x15b3" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
        <nic>
          <net name="mlx5_6" number="6" speed="400000" port="1" guid="0x741cbc0103dd6838" gdr="1"/>
        </nic>
      </pci>
    </pci>
    <pci busid="0000:81:00.0" class="0x060400" vendor="0x1000" device="0xc030" subsystem_vendor="0x1000" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
      <pci busid="0000:83:00.0" class="0x120000" vendor="0x1002" device="0x74a1" subsystem_vendor="0x1002" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
        <gpu number="7" sm="304" gcn="gfx942" arch="38911" rank="7" unique_id="e3aa140f9a5f9e83">
          <xgmi target="0000:13:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:23:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:33:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:43:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:53:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:63:00.0" count="1" tclass="0x120000"/>
          <xgmi target="0000:73:00.0" count="1" tclass="0x120000"/>
        </gpu>
      </pci>
      <pci busid="0000:84:00.0" class="0x020700" vendor="0x15b3" device="0x1021" subsystem_vendor="0x15b3" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
        <nic>
          <net name="mlx5_7" number="7" speed="400000" port="1" guid="0x841cbc0103dd6838" gdr="1"/>
        </nic>
      </pci>
    </pci>
  </cpu>
</system>
