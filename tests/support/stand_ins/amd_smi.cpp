// Modes of its own: `down` has one link of the first GPU down.
#include <cstdint>
#include <cstring>

#include "stand_in.hpp"

namespace {

using topo::test::inMode;
using topo::test::kStandInDevices;

const int kCards[] = {0, 1, 2, 3};

}  // namespace

STAND_IN_CALL int amdsmi_init(std::uint64_t flags) {
  return topo::test::misbehave("amd-smi") ? 34 : flags == 2 ? 0 : 1;
}
STAND_IN_CALL int amdsmi_get_socket_handles(std::uint32_t* count, const int** sockets) {
  *count = kStandInDevices;
  for (int i = 0; i < kStandInDevices; ++i) sockets[i] = &kCards[i];
  return 0;
}
STAND_IN_CALL int amdsmi_get_processor_handles(const int* socket, std::uint32_t* count,
                                               const int** processors) {
  *count = 1;
  processors[0] = socket;
  return 0;
}
STAND_IN_CALL int amdsmi_get_gpu_bdf_id(const int* gpu, std::uint64_t* address) {
  *address = static_cast<std::uint64_t>(topo::test::busOfIndex(*gpu)) << 8U;
  return 0;
}
STAND_IN_CALL int amdsmi_topo_get_link_type(const int* /*from*/, const int* /*to*/, std::uint64_t* hops,
                                            int* type) {
  *hops = 1;
  *type = 2;
  return 0;
}
STAND_IN_CALL int amdsmi_topo_get_link_weight(const int* /*from*/, const int* /*to*/, std::uint64_t* weight) {
  *weight = 15;
  return 0;
}
STAND_IN_CALL int amdsmi_get_minmax_bandwidth_between_processors(const int* /*from*/, const int* /*to*/,
                                                                 std::uint64_t* least, std::uint64_t* most) {
  *least = *most = 64000;
  return 0;
}
STAND_IN_CALL int amdsmi_get_gpu_xgmi_link_status(const int* gpu, int* words) {
  const int status[24] = {8, 2, 1, 1, inMode("amd-smi:down") && *gpu == 0 ? 0 : 1, 2, 2, 2, 2};
  std::memcpy(words, status, sizeof status);
  return 0;
}
