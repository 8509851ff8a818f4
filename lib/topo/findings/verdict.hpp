#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "topo/findings/rule.hpp"

namespace topo {

/// Something that a report could not read. Every report carries its gaps.
struct Gap {
  enum class Kind : std::uint8_t {
    Unreadable,  ///< a whole input: a host's document, a file to validate, a log
    Silent,      ///< a host that was expected
    Skipped,     ///< a number in a range of hosts
    Unpaired,    ///< a host that has nothing to be compared with
    File,        ///< one of a machine's files
    Source,      ///< a vendor's library or a driver
    Hidden,      ///< devices that this process is not given
    Vendor,      ///< devices that topo does not know
    Asleep,      ///< the link of a device that sleeps
    Rights,      ///< what only root or the host of a guest can see
    Template,
    Form,     ///< what this form of a node does not hold
    Damaged,  ///< lines of a log
    NotLogged,
    Unplaced,  ///< a port or a switch that the network gives nothing to judge by
  };

  Kind kind;
  std::string what;
  std::string why;
  bool matters = false;  ///< the verdict depends on it
  std::vector<std::string> hosts{};

  friend auto operator<=>(const Gap&, const Gap&) = default;
};

/// The stable name.
std::string_view nameOf(Gap::Kind kind);
/// `the GPUs went unchecked: NVML is not installed`.
std::string describe(const Gap& gap);

struct FindingCounts {
  std::size_t errors = 0;
  std::size_t warnings = 0;
  std::size_t notes = 0;

  void add(Severity severity);
};

/// Of findings, or of anything else that has a `severity`.
FindingCounts countsOf(const auto& findings) {
  FindingCounts counts;
  for (const auto& finding : findings) counts.add(finding.severity);
  return counts;
}

enum class Verdict : std::uint8_t { Healthy, Degraded, Undecided, Unhealthy };

/// The stable name.
std::string_view nameOf(Verdict verdict);

enum class ExitStatus : int { Clean = 0, Findings = 1, Trouble = 2 };

/// What findings and gaps add up to. Every command's verdict and exit status come from here.
class Assessment {
 public:
  Assessment() = default;
  /// Of one subject: a host, a file or a job. A gap that matters leaves it undecided, unless it has an error.
  Assessment(FindingCounts counts, std::vector<Gap> gaps);

  /// Adds further subjects.
  void add(Assessment other);

  /// Adds the gaps of subjects whose findings have been counted here already.
  void addGapsOf(Assessment other);

  /// Adds gaps that all the subjects so far share. One that matters decides nothing once there is an error.
  void addGapsOfAll(std::vector<Gap> gaps);

  const FindingCounts& counts() const { return counts_; }
  const std::vector<Gap>& gaps() const { return gaps_; }
  /// Hands the gaps over, so that they can be grouped by host. The verdict stays.
  std::vector<Gap> takeGaps();
  /// Adds gaps whose weight has been counted already.
  void listGaps(std::vector<Gap> gaps);

  Verdict verdict() const;
  /// One undecided subject makes it 2 whatever the others have, since no list of failures is then whole.
  /// `isStrict` makes warnings fail too.
  ExitStatus exitStatus(bool isStrict) const;

 private:
  FindingCounts counts_;
  std::vector<Gap> gaps_;
  bool hasUndecidedSubject_ = false;
};

}  // namespace topo
