// Modes of its own: `mesh` links the GPUs to each other, not to switches; `grace` adds C2C; `lost` loses one.

#include <cstdint>

#include "stand_in.hpp"

namespace {

// Laid out here apart from topo's own declarations.
struct PciInfo {
  char legacy[16];
  unsigned numbers[5];
  char busId[32];
};
struct Field {
  unsigned id, scope;
  long long timestamp, latency;
  int type, status;
  unsigned long long value;
};
struct Process {
  unsigned pid;
  unsigned long long bytes;
  unsigned gpuInstance, computeInstance;
};

using topo::test::inMode;

void setAddress(PciInfo* info, int bus) {
  std::snprintf(info->busId, sizeof info->busId, "00000000:%02X:00.0", bus);
}

int listProcesses(unsigned present, unsigned* count, Process* out) {
  const bool fits = *count >= present;
  *count = present;
  for (unsigned i = 0; fits && i < present; ++i)
    out[i] = {4000000 + i, i == 1 ? UINT64_MAX : 1000, UINT32_MAX, UINT32_MAX};
  return fits ? 0 : 7;
}

}  // namespace

STAND_IN_CALL int nvmlInit_v2() {
  return topo::test::misbehave("nvml") ? 9 : 0;
}
STAND_IN_CALL int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = topo::test::kStandInDevices;
  return 0;
}
STAND_IN_CALL int nvmlDeviceGetHandleByIndex_v2(unsigned index, const int** device) {
  static const int kIndices[] = {0, 1, 2, 3};
  *device = &kIndices[index];
  return inMode("nvml:lost") && index == 0 ? 15 : 0;
}
STAND_IN_CALL int nvmlDeviceGetPciInfo_v3(const int* device, PciInfo* info) {
  setAddress(info, topo::test::busOfIndex(*device));
  return 0;
}
STAND_IN_CALL int nvmlDeviceGetVbiosVersion(const int* /*device*/, char* text, unsigned size) {
  std::snprintf(text, size, "96.00.74.00.01");
  return 0;
}

STAND_IN_CALL int nvmlDeviceGetCudaComputeCapability(const int* /*device*/, int* major, int* minor) {
  *major = inMode("nvml:mesh") ? 8 : 9;
  *minor = 0;
  return 0;
}
STAND_IN_CALL int nvmlDeviceGetNvLinkCapability(const int* /*device*/, unsigned /*link*/,
                                                unsigned /*capability*/, unsigned* result) {
  *result = 1;
  return 0;
}
STAND_IN_CALL int nvmlDeviceGetNvLinkState(const int* /*device*/, unsigned /*link*/, unsigned* active) {
  *active = 1;
  return 0;
}
STAND_IN_CALL int nvmlDeviceGetNvLinkRemotePciInfo_v2(const int* device, unsigned link, PciInfo* info) {
  if (inMode("nvml:mesh")) {
    setAddress(info, topo::test::busOfIndex((*device + 1 + static_cast<int>(link) / 4) % 4));
  } else if (link < 8) {
    setAddress(info, 0xc1);
  } else {
    std::snprintf(info->busId, sizeof info->busId, "FFFFFFFF:FF:FF.0");
  }
  return 0;
}
STAND_IN_CALL int nvmlDeviceGetFieldValues(const int* /*device*/, int /*count*/, Field* field) {
  field->status = field->id == 165 || inMode("nvml:grace") ? 0 : 3;
  if (field->id == 165) field->value = field->scope < 17 ? 1 : 0;
  if (field->id == 170) field->value = 10;
  if (field->id == 171) field->value = field->scope < 9 ? 1 : 0;
  if (field->id == 172) field->value = 44712;
  return 0;
}
STAND_IN_CALL int nvmlDeviceGetMemoryInfo(const int* /*device*/, unsigned long long* totalFreeUsed) {
  totalFreeUsed[0] = 1000000;
  totalFreeUsed[2] = 100000;
  return 0;
}
STAND_IN_CALL int nvmlDeviceGetComputeRunningProcesses_v3(const int* /*device*/, unsigned* count,
                                                          Process* out) {
  return listProcesses(70, count, out);
}
STAND_IN_CALL int nvmlDeviceGetGraphicsRunningProcesses_v3(const int* /*device*/, unsigned* count,
                                                           Process* out) {
  return listProcesses(1, count, out);
}
