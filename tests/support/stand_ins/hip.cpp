#include <hip/hip_runtime_api.h>

#include "stand_in.hpp"

STAND_IN_CALL hipError_t hipGetDeviceCount(int* count) {
  if (topo::test::misbehave("hip")) return hipErrorUnknown;
  *count = std::getenv("HIP_VISIBLE_DEVICES") != nullptr ? 1 : topo::test::kStandInDevices;
  return hipSuccess;
}

STAND_IN_CALL hipError_t hipDeviceGetPCIBusId(char* pciBusId, int len, int device) {
  std::snprintf(pciBusId, static_cast<std::size_t>(len), "0000:%02X:00.0", topo::test::busOfIndex(device));
  return hipSuccess;
}

STAND_IN_CALL hipError_t hipGetDeviceProperties(hipDeviceProp_t* prop, int deviceId) {
  *prop = {};
  std::snprintf(prop->gcnArchName, sizeof prop->gcnArchName, "gfx90a:sramecc+:xnack-");
  prop->major = 9;
  prop->multiProcessorCount = 100 + deviceId;
  prop->arch.hasGlobalInt32Atomics = 1;
  prop->arch.hasDoubles = 1;
  return hipSuccess;
}
