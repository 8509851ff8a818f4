#include "topo/machine/source/live_source.hpp"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "topo/base/text.hpp"
#include "topo/machine/probe.hpp"
#include "topo/machine/source/child_process.hpp"
#include "topo/machine/vendors/shared_library.hpp"

namespace topo {
namespace {

Answer describeProcessor() {
#if defined(__x86_64__)
  unsigned signature = 0;
  unsigned unused = 0;
  std::array<unsigned, 3> vendor{};
  __get_cpuid(0, &unused, vendor.data(), &vendor[2], &vendor[1]);
  unsigned features = 0;
  __get_cpuid(1, &signature, &unused, &features, &unused);
  return fmt::format("vendor_id\t: {}\ncpu family\t: {}\nmodel\t\t: {}\nflags\t\t: {}",
                     std::string_view(reinterpret_cast<const char*>(vendor.data()), sizeof vendor),
                     (signature >> 8U & 0xfU) + (signature >> 20U & 0xffU),
                     (signature >> 4U & 0xfU) + 16 * (signature >> 16U & 0xfU),
                     features >> 31U != 0 ? "hypervisor" : "");
#elif defined(__aarch64__)
  return "CPU architecture: 8";
#elif defined(__powerpc64__)
  return "cpu\t\t: POWER";
#else
  return std::nullopt;
#endif
}

/// A launcher may leave no mark, so `none` proves nothing.
Answer describeConfinement(bool hasContainerFile) {
  const auto isAnySet = [](std::initializer_list<const char*> names) {
    return std::ranges::any_of(names, [](const char* name) { return std::getenv(name) != nullptr; });
  };
  if (isAnySet({"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID"})) return "job";
  const bool hasMark =
      isAnySet({"KUBERNETES_SERVICE_HOST", "container", "APPTAINER_CONTAINER", "SINGULARITY_CONTAINER"});
  return hasContainerFile || hasMark ? "container" : "none";
}

/// The kernel applies a control group's rules on devices to this question as it does to `open`, which would
/// also start the device, or hang on one that is lost.
Answer describeAccess(const std::string& path) {
  if (access(path.c_str(), R_OK | W_OK) == 0) return "allowed";
  if (errno == EPERM || errno == EACCES) return "denied";
  return errno == ENOENT ? Answer("absent") : std::nullopt;
}

Answer homeOfAccount() {
  const auto* account = getpwuid(getuid());
  return account != nullptr ? Answer(account->pw_dir) : std::nullopt;
}

/// Runs in a child process.
std::string askLibraryOf(const Probe& probe) {
  // A job's view of the devices is not the machine's.
  for (const char* name : {"HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES",
                           "GPU_DEVICE_ORDINAL", "HSA_OVERRIDE_GFX_VERSION", "ASCEND_RT_VISIBLE_DEVICES"}) {
    unsetenv(name);
  }
  try {
    return encodeReport(probe.askLibrary());
  } catch (const LibraryAbsent& error) {
    return encodeReport({.failure = error.what(), .isAbsent = true});
  } catch (const CallFailed& error) {
    return encodeReport({.failure = error.what(), .status = error.status});
  } catch (const std::exception& error) {
    return encodeReport({.failure = error.what()});
  }
}

}  // namespace

void LiveSource::prepare(Topic topic, const std::string& subject) {
  if (topic != Topic::Vendor) return;
  const auto& probe = probeNamed(subject);
  running_.try_emplace(
      subject, [&] { return askLibraryOf(probe); }, probeTimeout_);
}

std::string LiveSource::reportOf(const std::string& probe) {
  prepare(Topic::Vendor, probe);
  const auto outcome = running_.extract(probe).mapped().finish();
  return outcome.failure.empty() ? outcome.answer : encodeReport({.failure = outcome.failure});
}

Answer LiveSource::ask(Topic topic, const std::string& subject) {
  if (topic == Topic::Processor) return describeProcessor();
  if (topic == Topic::Vendor) return reportOf(subject);
  if (topic == Topic::Access) return describeAccess(subject);
  if (topic == Topic::Confinement)
    return describeConfinement(ask(Topic::RealPath, "/.dockerenv") ||
                               ask(Topic::RealPath, "/run/.containerenv"));
  if (topic == Topic::User) {
    const auto* account = getpwuid(parseInteger<uid_t>(subject).value_or(-1));
    return account != nullptr ? Answer(account->pw_name) : std::nullopt;
  }
  if (topic != Topic::Environment) return TreeSource::ask(topic, subject);
  if (subject == kAccountHome) return homeOfAccount();
  const char* value = std::getenv(subject.c_str());
  return value != nullptr ? Answer(value) : std::nullopt;
}

}  // namespace topo
