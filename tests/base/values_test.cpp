#include "support/catch.hpp"
#include "topo/base/bus_id.hpp"
#include "topo/base/cpu_set.hpp"
#include "topo/base/pcie_link.hpp"
#include "topo/base/source_text.hpp"
#include "topo/base/text.hpp"

namespace topo::test {
namespace {

TEST_CASE("bus ids are read in every spelling and written in one", "[base]") {
  CHECK(BusId::parse("00000000:2A:00.1")->str() == "0000:2a:00.1");
  CHECK(BusId::parse("10000:e1:00.0")->str() == "10000:e1:00.0");
  CHECK(BusId::parseTyped("2a:00.0")->str() == "0000:2a:00.0");
  for (const char* bad : {"", "2a:00.0", "0000:2a:00", "0000:2g:00.0", "0000-2a-00.0", "pci0000:00"})
    CHECK_FALSE(BusId::parse(bad));
  CHECK(BusId::fromLocation(1, 0x3000c508).str() == "0001:c5:01.3");
}

TEST_CASE("CPU masks and lists agree", "[base]") {
  CHECK(CpuSet::fromMask("0000,000000ff,80000001")->list() == "0,31-39");
  CHECK(CpuSet::fromList("0,31-39")->mask() == "000000ff,80000001");
  CHECK((*CpuSet::fromList("0-7") & *CpuSet::fromList("64")).empty());
  for (const char* bad : {"0-7", "ff,,ff", "123456789"}) CHECK_FALSE(CpuSet::fromMask(bad));
  for (const char* bad : {"7-0", "0-99999999", "a"}) CHECK_FALSE(CpuSet::fromList(bad));
}

TEST_CASE("a link is read as a person means it", "[base]") {
  CHECK(PcieLink::parse("32.0 GT/s", "x8").bandwidth() == 24);
  CHECK(PcieLink::parse("Gen1", "1").bandwidth() == 0.1875);
  CHECK(PcieLink::parse("Unknown", "0") == PcieLink{});
}

TEST_CASE("text helpers", "[base]") {
  CHECK(naturalLess("mlx5_2", "mlx5_10"));
  CHECK_FALSE(naturalLess("mlx5_10", "mlx5_2"));
  CHECK(printable("a\x1b[2J\t\xc2\x9b\xff\xc3\xa9") == "a\\x1b[2J\\t\\xc2\\x9b\\xff\xc3\xa9");
  CHECK(editDistance("busid", "bsuid") == 1);
  CHECK(formatNumber(0.1875) + ' ' + formatNumber(100) + ' ' + formatNumber(0.025) == "0.19 100 0.025");
  CHECK(listed({"a", "b", "c"}, 2) == "a, b and 1 more");
}

TEST_CASE("columns count characters", "[base]") {
  const SourceText source("f", "a\r\n\xc3\xa9xy\n");
  CHECK(source.position(6).line == 2);
  CHECK(source.position(6).column == 3);
  CHECK(source.position(5).column == 2);
  CHECK(source.at(source.lineAround(0)) == "a");
}

}  // namespace
}  // namespace topo::test
