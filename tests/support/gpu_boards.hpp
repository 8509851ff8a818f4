#pragma once

#include <cstdint>
#include <string>

namespace topo::test {

/// An 8-GPU server as a complete topology file. GPU N is at bus 0x13 + 0x10 N, and mlx5_N one bus higher.
struct Board {
  enum class Wiring : std::uint8_t { XgmiMesh, NvSwitch, None };

  Wiring wiring = Wiring::XgmiMesh;
  bool hasSwitches = true;  ///< without them every device hangs off its CPU, as in a guest
  int sm = 90;              ///< of NVIDIA's GPUs

  std::string xml() const;
};

}  // namespace topo::test
