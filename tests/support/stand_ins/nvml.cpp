// Modes of its own: `mesh` links the GPUs to each other, not to switches; `grace` adds C2C; `lost` loses one;
// `denied` hides two, and `short` lists only one; `mismatch` is of another release than the driver; `down`,
// `dead` and `asleep` are states of the links, and `wide` has 36; `unregistered`, `rejected` and `degraded`
// are states of the fabric; `mig` refuses what concerns memory, and has no links; `busy`, `ecc` and `no-p2p`
// are what they say, as are `c2c-down`, `reset` and `reboot`. The old one has only the fabric call of driver
// 535.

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
  return topo::test::misbehave("nvml") ? 9 : inMode("nvml:mismatch") ? 18 : 0;
}
STAND_IN_CALL int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = inMode("nvml:short") ? 1 : topo::test::kStandInDevices;
  return 0;
}
STAND_IN_CALL int nvmlDeviceGetHandleByIndex_v2(unsigned index, const int** device) {
  static const int kIndices[] = {0, 1, 2, 3};
  *device = &kIndices[index];
  if (inMode("nvml:denied") && index < 2) return 4;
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
STAND_IN_CALL int nvmlDeviceGetFieldValues(const int* device, int /*count*/, Field* field) {
  const bool hasC2c = inMode("nvml:grace") || inMode("nvml:c2c-down");
  field->status = field->id == 91 || field->id == 165 || field->id == 230 || hasC2c ? 0 : 3;
  const bool isDown =
      inMode("nvml:dead") || inMode("nvml:mig") || (inMode("nvml:down") && *device == 0 && field->scope > 15);
  if (field->id == 91) field->value = inMode("nvml:wide") ? 36 : inMode("nvml:mesh") ? 12 : 18;
  if (field->id == 165) field->value = isDown ? 0 : inMode("nvml:asleep") ? 2 : 1;
  if (field->id == 170) field->value = inMode("nvml:grace") ? 9 : 10;
  if (field->id == 171) field->value = field->scope < 9 ? 1 : 0;
  if (field->id == 230) field->value = inMode("nvml:reboot") && *device == 0 ? 2 : 0;
  if (field->id == 172) field->value = 44712;
  return 0;
}
STAND_IN_CALL int nvmlDeviceGetMemoryInfo(const int* /*device*/, unsigned long long* totalFreeUsed) {
  totalFreeUsed[0] = 1000000;
  totalFreeUsed[2] = 100000;
  return inMode("nvml:mig") ? 4 : 0;
}
STAND_IN_CALL int nvmlDeviceGetMemoryInfo_v2(const int* /*device*/, unsigned long long* fields) {
  fields[1] = 1000000;
  fields[2] = 20000;
  fields[4] = 80000;
  return static_cast<unsigned>(fields[0]) != 0x02000028 ? 25 : inMode("nvml:mig") ? 4 : 0;
}
#ifdef STAND_IN_OLD
STAND_IN_CALL int nvmlDeviceGetGpuFabricInfo(const int* /*device*/, unsigned* words) {
  words[6] = inMode("nvml:unregistered") ? 2 : 3;
  return 0;
}
#else
STAND_IN_CALL int nvmlDeviceGetGpuFabricInfoV(const int* /*device*/, unsigned* words) {
  words[1] = 0x04030201;
  words[5] = inMode("nvml:rejected") ? 999 : 0;
  words[6] = 7;
  words[7] = inMode("nvml:unregistered") ? 2 : 3;
  words[8] = inMode("nvml:degraded") ? 0xa9 : 0x11aa;
  return words[0] == 0x02000024 ? 0 : 25;
}
#endif
STAND_IN_CALL int nvmlDeviceGetMigMode(const int* /*device*/, unsigned* current, unsigned* pending) {
  *current = *pending = inMode("nvml:mig") ? 1 : 0;
  return 0;
}
STAND_IN_CALL int nvmlDeviceGetUtilizationRates(const int* /*device*/, unsigned* gpuAndMemory) {
  gpuAndMemory[0] = inMode("nvml:busy") ? 97 : 0;
  return 0;
}
STAND_IN_CALL int nvmlDeviceGetTotalEccErrors(const int* device, int type, int counter,
                                              unsigned long long* count) {
  *count = inMode("nvml:ecc") && *device == 0 && type == 1 && counter == 0 ? 3 : 0;
  return inMode("nvml:reset") && *device == 0 ? 16 : 0;
}
STAND_IN_CALL int nvmlDeviceGetP2PStatus(const int* /*device*/, const int* /*peer*/, int /*what*/,
                                         int* status) {
  *status = inMode("nvml:no-p2p") ? 1 : 0;
  return 0;
}
STAND_IN_CALL int nvmlDeviceGetComputeRunningProcesses_v3(const int* /*device*/, unsigned* count,
                                                          Process* out) {
  return inMode("nvml:mig") ? 4 : listProcesses(70, count, out);
}
STAND_IN_CALL int nvmlDeviceGetGraphicsRunningProcesses_v3(const int* /*device*/, unsigned* count,
                                                           Process* out) {
  return listProcesses(1, count, out);
}
