#pragma once

#include <string>
#include <vector>

#include "topo/base/bus_id.hpp"

namespace topo {

struct MappedDevice {
  BusId host;
  BusId guest;
  std::string place;  ///< `map.csv:3`
};
using DeviceMap = std::vector<MappedDevice>;

/// Reads two bus ids a line, the host's and then the guest's, unless a header names the guest first.
/// Separators, quotes, comments and other columns are passed over. Anything doubtful is an Error.
DeviceMap parseDeviceMap(const std::string& name, std::string_view text);
DeviceMap readDeviceMap(const std::string& path);

}  // namespace topo
