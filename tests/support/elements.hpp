#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace topo::test {

/// A file of one NUMA node with these elements in it. Version 1 is NCCL's, and 2 is RCCL's.
inline std::string nodeWith(std::string_view devices, int version = 1) {
  return fmt::format(R"(<system version="{}"><cpu numaid="0">{}</cpu></system>)", version, devices);
}

/// A `<pci>` on a Gen5 x16 link, with each of its tags on a line.
inline std::string pciElement(std::string_view id, std::string_view classCode, std::string_view inside) {
  return fmt::format(
      "<pci busid=\"{}\" class=\"{}\" link_speed=\"32.0 GT/s PCIe\" link_width=\"16\">\n{}</pci>\n", id,
      classCode, inside);
}

}  // namespace topo::test
