// Its own mode, `unsupported`, refuses the vector cores. Built with STAND_IN_OLD, it cannot tell addresses,
// as before CANN 9.2.

#include <cstdint>

#include "stand_in.hpp"

STAND_IN_CALL int aclInit(const char* /*configuration*/) {
  return topo::test::misbehave("acl") ? 500000 : 0;
}
STAND_IN_CALL int aclrtGetDeviceCount(std::uint32_t* count) {
  *count = topo::test::kStandInDevices;
  return 0;
}
STAND_IN_CALL const char* aclrtGetSocName() {
  return "Ascend910B4";
}
#ifndef STAND_IN_OLD
STAND_IN_CALL int aclrtDeviceGetPCIBusId(std::int32_t device, char* text, std::int32_t length) {
  std::snprintf(text, static_cast<std::size_t>(length), "0000:%02X:00.0", topo::test::busOfIndex(device));
  return 0;
}
#endif
STAND_IN_CALL int aclrtGetDeviceInfo(std::uint32_t /*device*/, int attribute, std::int64_t* value) {
  *value = attribute == 101 ? 20 : 40;
  if (attribute == 201 && topo::test::inMode("acl:unsupported")) return 207000;
  return attribute == 101 || attribute == 201 ? 0 : 100000;
}
