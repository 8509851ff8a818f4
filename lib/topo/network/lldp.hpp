#pragma once

#include <string>
#include <string_view>
#include <vector>
#include "topo/network/wiring.hpp"

namespace topo {

/// What one of a host's interfaces has heard.
struct LldpNeighbour {
  std::string interface {};
  std::string chassis{};
  std::string name{};
  std::string port{};
  bool forwards = false;  ///< it says that it is a bridge or a router
};

struct LldpHost {
  std::string name;
  std::vector<LldpNeighbour> neighbours;
};

/// Whether a document is lldpctl's `json0` or `json`.
bool isLldpJson(std::string_view text);
/// Leaves out the host itself, as heard between its virtual functions and their representors. A fault is an
/// Error that names `name`.
std::vector<LldpNeighbour> readLldpJson(const std::string& name, const std::string& text);

/// A cable for each interface that hears a switch.
Wiring wiringOf(const std::vector<LldpHost>& hosts);

/// `gpu001` for `gpu001.cluster`. An address stays whole.
std::string_view withoutDomain(std::string_view host);

}  // namespace topo
