#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace topo {

/// The kinds of question that can be put to a machine. Paths are absolute, as seen on that machine.
enum class Topic : std::uint8_t {
  File,          ///< the contents of a path
  Directory,     ///< the names in a path, sorted, joined by '/'
  RealPath,      ///< a path with every link followed
  LinkTarget,    ///< what a symbolic link says, whether or not that exists
  Symbol,        ///< an empty answer if the kernel has a symbol of that name
  Acs,           ///< the ACS control word of the PCI function at a path, in hex; 0 if it has none
  Processor,     ///< what the CPU says of itself, in the lines of /proc/cpuinfo
  Environment,   ///< the value of a variable
  Vendor,        ///< a probe's report, encoded
  ProductData,   ///< the model field in the vital product data of the PCI function at a path, without its
                 ///< serial numbers
  Failure,       ///< the errno with which a question about a path went unanswered, if it was not for absence
  Confinement,   ///< what this process seems to run in: `container`, `job` or `none`
  User,          ///< the name of a numeric user id
  Library,       ///< the release that the NCCL or RCCL at a path states of itself: `nccl-2.28.9`
  Access,        ///< whether this process may open the device file at a path: `allowed`, `denied` or `absent`
  PrefixLength,  ///< of the subnet of the address in the GID file at a path, without the routes that tell it
  SerialNumber,  ///< in the vital product data of the PCI function at a path
};

/// Asked of the environment, it gives the home that the password database has for this account.
inline constexpr const char* kAccountHome = "~";

/// Nothing if the machine has no answer: the path is missing or unreadable, or the variable unset.
/// `Topic::Failure` tells the first two apart.
using Answer = std::optional<std::string>;

inline Answer unlessEmpty(const Answer& answer) {
  return answer == "" ? std::nullopt : answer;
}

/// The one seam between topo and a machine. Every answer passes through it as text, which is what lets a
/// snapshot record and replay a machine without knowing what was asked.
class Source {
 public:
  virtual ~Source() = default;
  virtual Answer ask(Topic topic, const std::string& subject) = 0;
  /// Says that the question will be asked, so that work on a slow one can start.
  virtual void prepare(Topic /*topic*/, const std::string& /*subject*/) {}
};

}  // namespace topo
