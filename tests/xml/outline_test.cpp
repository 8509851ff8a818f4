#include "support/catch.hpp"
#include "support/elements.hpp"
#include "support/inventories.hpp"
#include "topo/loader/reading.hpp"
#include "topo/xml/meaning.hpp"

namespace topo::test {
namespace {

TEST_CASE("a value is plain only if a person and a library read the same number", "[xml]") {
  const auto document = documentIn(nodeWith(
      R"(<pci busid="10000:2a:00.1" vendor="0x10de" device="2330" link_width="010"/><pci busid="0000:2A:00.0 x"/>)"));
  const Outline outline(document);
  const auto& pci = *outline.all(Tag::Pci).front();
  CHECK(pci.isPlain(Key::Vendor));
  CHECK(readBusNumber(pci, Key::BusId) == 0x100002a001);
  CHECK(busIdOf(pci)->str() == "10000:2a:00.1");
  CHECK(idsOf(pci).device == 0x2330U);
  CHECK(readInteger(pci, Key::Device) == 2330);
  CHECK_FALSE(pci.isPlain(Key::LinkWidth));
  CHECK(readInteger(pci, Key::LinkWidth) == 8);
  CHECK(numberOf(pci, Key::LinkWidth) == 10);

  const auto& damaged = *outline.all(Tag::Pci).back();
  CHECK_FALSE(busIdOf(damaged));
  CHECK(readBusNumber(damaged, Key::BusId) == 0x2a000);
}

TEST_CASE("an attribute is found however many stand before it", "[xml]") {
  std::string attributes;
  for (int i = 0; i < 300; ++i) attributes += " a" + std::to_string(i) + "=\"\"";
  const auto document = documentIn(nodeWith("<pci" + attributes + R"( class="0x03" busid="0000:01:00.0"/>)"));
  const Outline outline(document);
  CHECK(outline.all(Tag::Pci).front()->text(Key::BusId) == "0000:01:00.0");
}

}  // namespace
}  // namespace topo::test
