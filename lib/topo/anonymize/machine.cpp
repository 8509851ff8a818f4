#include "topo/anonymize/machine.hpp"

#include "topo/anonymize/file.hpp"
#include "topo/base/encoding.hpp"
#include "topo/base/file.hpp"
#include "topo/base/text.hpp"
#include "topo/machine/sysfs/nameplates.hpp"

#include <fmt/format.h>

namespace topo {
namespace {

/// Beside sysfs, these hold only what the kernel has written.
constexpr std::array<std::string_view, 3> kPlainFiles{"/proc/sys/kernel/osrelease",
                                                      "/proc/sys/kernel/numa_balancing", "/proc/self/limits"};

std::vector<std::string> portNamesOf(const Machine& machine) {
  auto names = machine.list("/sys/class/net", Need::None);
  std::ranges::move(machine.list("/sys/class/infiniband", Need::None), std::back_inserter(names));
  return names;
}

class AnonymousSource : public Source {
 public:
  explicit AnonymousSource(const Machine& machine)
      : source_(machine.source()), mask_(standIns_, portNamesOf(machine)) {}

  Answer ask(Topic topic, const std::string& subject) override {
    auto answer = source_->ask(topic, standIns_.restore(subject));
    if (!answer) return answer;
    const bool isKernels = subject.starts_with("/sys/") || std::ranges::count(kPlainFiles, subject) > 0;
    switch (topic) {
      case Topic::File:
        if (isOfNameplate(subject)) return ofNameplate(*answer);
        return isKernels ? standIns_.inKernelText(*answer) : ofFile(subject, std::move(*answer));
      case Topic::RealPath:
        if (answer == subject) return answer;
        [[fallthrough]];
      case Topic::Directory:
        if (subject == kSlotsFolder) return ofSlots(*answer);
        [[fallthrough]];
      case Topic::LinkTarget: return isKernels ? standIns_.inKernelText(*answer) : mask_.ofText(*answer);
      case Topic::SerialNumber: return ofNameplate(*answer);
      case Topic::Environment: return mask_.ofValue(*answer);
      case Topic::User: return standIns_.forWord(*answer);
      case Topic::Vendor: return ofReport(*answer);
      case Topic::Symbol:
      case Topic::Acs:
      case Topic::Processor:
      case Topic::ProductData:
      case Topic::Failure:
      case Topic::Library:
      case Topic::Access:
      case Topic::PrefixLength:
      case Topic::Confinement: break;
    }
    return answer;
  }

  void prepare(Topic topic, const std::string& subject) override { source_->prepare(topic, subject); }

 private:
  static bool isOfNameplate(const std::string& path) {
    return path == kHostModelFile || path.ends_with("/product_serial") || path.ends_with("/serial_number");
  }

  /// The words by which a model tells whether it is a virtual machine stay.
  std::string ofNameplate(const std::string& text) {
    if (!unlessPlaceholder(text)) return text;
    auto masked = standIns_.forWord(trimmed(text));
    for (const char* word : {".metal", "Virtual", "KVM"}) {
      if (contains(text, word)) masked += fmt::format(" {}", word);
    }
    return masked;
  }

  std::string ofSlots(std::string_view names) {
    std::vector<std::string> masked;
    for (const auto name : split(names, "/")) masked.push_back(standIns_.forWord(name));
    return fmt::format("{}", fmt::join(masked, "/"));
  }

  std::string ofFile(const std::string& path, std::string text) {
    if (baseName(path) == "hostname") return std::string(kAnonymousHost) + '\n';
    const bool isXml =
        contains(text, "<system") || contains(text, "<graphs") || encodingOf(text) == Encoding::Utf16;
    return isXml ? anonymousFile(std::move(text), mask_) : mask_.ofSettings(text);
  }

  std::string ofReport(const std::string& encoded) {
    auto report = decodeReport(encoded);
    report.failure = mask_.ofFailure(report.failure);
    for (auto& device : report.devices) {
      if (device.uniqueId) device.uniqueId = mask_.ofUniqueId(*device.uniqueId);
      if (device.serial) device.serial = ofNameplate(*device.serial);
      if (device.clique) device.clique = mask_.ofValue(*device.clique);
      for (auto* refusal : {&device.memoryRefusal, &device.processRefusal, &device.linkRefusal}) {
        if (*refusal) *refusal = mask_.ofFailure(**refusal);
      }
      device.processes.clear();
    }
    return encodeReport(report);
  }

  std::shared_ptr<Source> source_;
  StandIns standIns_;
  WordMask mask_;
};

}  // namespace

Machine anonymousMachine(const Machine& machine) {
  return Machine(std::make_shared<AnonymousSource>(machine));
}

}  // namespace topo
