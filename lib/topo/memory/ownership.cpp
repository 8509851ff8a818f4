#include "topo/memory/ownership.hpp"

#include "topo/base/text.hpp"

namespace topo {
namespace {

/// By module id, ten a line.
constexpr std::string_view kModuleNames =
    "SLOG IDEDD IDEDH HCCL FMK HIAIENGINE DVPP RUNTIME CCE HDC "
    "DRV MDCFUSION MDCLOCATION MDCPERCEPTION MDCFSM MDCCOMMON MDCMONITOR MDCBSWP MDCDEFAULT MDCSC "
    "MDCPNC MLL DEVMM KERNEL LIBMEDIA CCECPU ASCENDDK ROS HCCP ROCE "
    "TEFUSION PROFILING DP APP TS TSDUMP AICPU LP TDT FE "
    "MD MB ME IMU IMP GE MDCFUSA CAMERA ASCENDCL TEEOS "
    "ISP SIS HSM DSS PROCMGR BBOX AIVECTOR TBE FV MDCMAP "
    "TUNE HSS FFTS OP UDF HICAID TSYNC AUDIO TPRT ASCENDCKERNEL "
    "ASYS ATRACE RTC SYSMONITOR AML";

}  // namespace

std::string derivedOwner(std::string_view pool, std::optional<int> module) {
  if (pool != kDriverPool) return std::string(pool);
  static const auto kModules = split(kModuleNames, " ");
  const auto index = static_cast<std::size_t>(module.value_or(-1));
  return "CANN@" + std::string(index < kModules.size() ? kModules[index] : "UNKNOWN");
}

bool isAtenAccess(std::string_view name, std::string_view type) {
  if (!type.empty()) return type == kTorchPool || lowerCase(type) == "aten";
  return name.starts_with("aten") || contains(name, ".aten.");
}

}  // namespace topo
