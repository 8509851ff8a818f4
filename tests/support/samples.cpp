#include "support/samples.hpp"

#include <fmt/format.h>

#include <array>

#include "support/elements.hpp"
#include "support/text.hpp"

namespace topo::test {

const std::string kNcclFile = R"(<system version="1">
  <cpu numaid="0" affinity="000000ff" arch="x86_64" vendor="GenuineIntel" familyid="6" modelid="143">
    <pci busid="0000:10:00.0" class="0x060400" link_speed="32.0 GT/s PCIe" link_width="16">
      <pci busid="0000:1a:00.0" class="0x030200" link_speed="32.0 GT/s PCIe" link_width="16">
        <gpu dev="0" sm="90" rank="0" gdr="1">
          <nvlink target="0000:1b:00.0" count="6" tclass="0x030200"/>
        </gpu>
      </pci>
      <pci busid="0000:1b:00.0" class="0x030200" link_speed="32.0 GT/s PCIe" link_width="16">
        <gpu dev="1" sm="90" rank="1" gdr="1">
          <nvlink target="0000:1a:00.0" count="6" tclass="0x030200"/>
        </gpu>
      </pci>
      <pci busid="0000:1c:00.0" class="0x020700" link_speed="32.0 GT/s PCIe" link_width="16">
        <nic>
          <net name="mlx5_0" dev="0" speed="400000" port="1" guid="0xa1" gdr="1"/>
        </nic>
      </pci>
    </pci>
  </cpu>
  <cpu numaid="1" affinity="0000ff00" arch="x86_64" vendor="GenuineIntel" familyid="6" modelid="143"/>
</system>
)";

const std::string kRcclFile =
    replacedAll(replacedAll(replaced(kNcclFile, R"(version="1")", R"(version="2")"), "nvlink", "xgmi"),
                R"(sm="90")", R"(sm="304" gcn="gfx942" arch="38911")");

const std::string kGraphFile = R"(<graphs version="1">
  <graph id="0" pattern="4" crossnic="0" nchannels="1" speedintra="40" speedinter="40" latencyinter="0" typeintra="NVL" typeinter="PIX" samechannels="1">
    <channel>
      <net dev="0"/>
      <gpu dev="1"/>
      <gpu dev="0"/>
      <net dev="0"/>
    </channel>
  </graph>
</graphs>
)";

namespace {

class TopologyMaker {
 public:
  explicit TopologyMaker(std::mt19937& random) : random_(random), amd_(below(2) == 0), gpus_(2 + below(5)) {}

  std::string make() {
    std::string out = fmt::format("<!-- seed {} -->\n<system version=\"{}\" name=\"n&amp;{}\">\n",
                                  below(1000), amd_ ? 2 : 1, below(1000));
    const unsigned nodes = 1 + below(2);
    for (unsigned node = 0, gpu = 0; node < nodes; ++node) {
      out += fmt::format(
          R"(<cpu numaid="{}" affinity="{:08x}" arch="x86_64" vendor="AuthenticAMD" familyid="175" modelid="1">)"
          "\n",
          node, 0xffU << (8 * node));
      for (; gpu < gpus_ * (node + 1) / nodes; ++gpu) out += branch(gpu);
      out += "</cpu>\n";
    }
    return out + "</system>\n";
  }

 private:
  unsigned below(unsigned bound) { return static_cast<unsigned>(random_() % bound); }
  static std::string address(unsigned gpu, unsigned offset) {
    return fmt::format("0000:{:02x}:00.0", 0x1a + 0x10 * gpu + offset);
  }

  std::string branch(unsigned gpu) {
    auto element = fmt::format(R"(<gpu dev="{0}" {1} rank="{0}" gdr="1">)"
                               "\n",
                               gpu, amd_ ? R"(sm="304" gcn="gfx942" arch="38911")" : R"(sm="90")");
    for (unsigned peer = 0; peer < gpus_; ++peer) {
      if (peer != gpu)
        element += fmt::format(R"(<{} target="{}" count="2" tclass="0x030200"/>)"
                               "\n",
                               amd_ ? "xgmi" : "nvlink", address(peer, 0));
    }
    auto out = pciElement(address(gpu, 0), "0x030200", element + "</gpu>\n");
    if (gpu == 0 || below(3) > 0) {
      out += pciElement(
          address(gpu, 1), "0x020700",
          fmt::format("<nic>\n"
                      R"(<net name="mlx5_{0}" dev="{0}" speed="400000" port="1" guid="{1:#x}" gdr="1"/>)"
                      "\n</nic>\n",
                      gpu, random_()));
    }
    if (below(4) == 0) out += "<!-- a remark -->\n<rack row=\"7\"/>\n";
    for (unsigned level = 1 + below(2); level > 0; --level)
      out = pciElement(address(gpu, 1 + level), "0x060400", out);
    return out;
  }

  std::mt19937& random_;
  bool amd_;
  unsigned gpus_;
};

}  // namespace

std::string randomTopology(std::mt19937& random) {
  return TopologyMaker(random).make();
}

std::string respelt(std::string xml, std::mt19937& random) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kRespellings{
      {{"\n<pci", "\n\t<pci"},
       {" class=", "\n    class="},
       {"\"/>", "\" />"},
       {"a:00.0", "A:00.0"},
       {"\"0000:", "\"00000000:"},
       {"gdr=\"1\"", "gdr='1'"},
       {"port=", "port = "},
       {"</pci>", "</pci >"},
       {"\n", "\r\n"}}};
  for (const auto& [from, to] : kRespellings) {
    if (random() % 2 == 0) xml = replacedAll(std::move(xml), from, to);
  }
  if (random() % 2 == 0) xml.insert(0, "<?xml version=\"1.0\"?>\n");
  return random() % 3 == 0 ? "\xef\xbb\xbf" + xml : xml;
}

std::string farNode(const std::string& file, const std::string& inside) {
  return replaced(file, "modelid=\"143\"/>", "modelid=\"143\">" + inside + "</cpu>");
}

}  // namespace topo::test
