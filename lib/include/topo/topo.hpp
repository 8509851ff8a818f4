#pragma once

// The public interface of libtopo. A function that cannot do its work throws std::runtime_error, with a
// message that names the file, line and cause. Names of libraries, rules, verdicts and formats are those of
// the command line.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#define TOPO_PUBLIC __attribute__((visibility("default")))

namespace topo {
inline namespace api {

struct Finding {
  enum class Level { Note, Warning, Error };

  std::string rule;
  Level severity = Level::Note;
  int line = 0;
  int column = 0;
  std::string message;
};

/// What findings and gaps add up to.
enum class Verdict {
  Healthy,
  Degraded,   ///< there are warnings
  Undecided,  ///< there is no error, but a gap that matters
  Unhealthy,
};

/// Something that went unread.
struct Gap {
  std::string what;
  std::string why;
  bool matters = false;  ///< the verdict depends on it
};

/// A node, with all that its source knows of it. It never changes, so copies are cheap and threads may share
/// one.
class TOPO_PUBLIC Topology {
 public:
  struct DetectOptions {
    std::string sysroot;  ///< a directory that holds sys/, or a snapshot; empty for this machine
    std::string library;  ///< `nccl`, `rccl-2.21.5`; empty for the machine's own
  };
  struct TrimOptions {
    std::string gpus;  ///< as for `--gpus`; empty keeps all
    std::string nics;
    bool asTemplate = false;
  };

  /// Vendor libraries are asked in a child process, which this forks.
  static Topology detect(const DetectOptions& options = {});
  /// `path` is a topology file, an inventory, a snapshot or a tree.
  static Topology load(const std::string& path);

  /// With no option set, the libraries' `keep="1"` rule.
  Topology trim(const TrimOptions& options) const;
  /// `xml`, `json`, `inventory`, `tree`, `paths`, `matrix`, `svg` or `dot`.
  std::string write(const std::string& format = "xml") const;
  /// What the command line would have said on standard error while making it.
  const std::vector<std::string>& remarks() const;

  struct Device {
    enum class Kind { Gpu, Npu, Nic, Switch, Other };
    Kind kind = Kind::Other;
    std::string busId;
    std::optional<int> number;  ///< of a GPU or NPU
    std::optional<int> numaNode;
    std::vector<std::string> ports;  ///< of a NIC: `mlx5_0`
  };
  /// The PCI devices, by NUMA node, each switch before what is behind it.
  std::vector<Device> devices() const;

  struct Path {
    std::string type;      ///< `NVL`, `PIX`, `SYS` and so on, as in `--format paths`
    double bandwidth = 0;  ///< GB/s
  };
  /// The hardware path between a GPU or NPU and another, or a NIC or port. Each is named by its bus id, or as
  /// in the matrix: `GPU3`, `mlx5_0`.
  Path path(const std::string& from, const std::string& to) const;

  struct Change {
    std::string kind;
    std::string message;
    std::vector<std::string> consequences;
    bool isNote = false;
    bool isWorse = false;  ///< `other` is the worse for it
  };
  /// How `other` differs from this one.
  std::vector<Change> diff(const Topology& other) const;

  struct Comparison {
    /// `Unhealthy` if `other` is worse, `Degraded` if it only differs, and `Undecided` if some of either node
    /// went unread.
    Verdict verdict = Verdict::Undecided;
    std::vector<Change> changes;
    std::vector<Gap> gaps;  ///< of both
  };
  /// The same, and whether finding no change means anything.
  Comparison compare(const Topology& other) const;

  struct PlanOptions {
    int hosts;            ///< like this one; 0 for two if it has a NIC for jobs, and else one
    std::string library;  ///< empty for the node's own
  };
  struct Plan {
    std::string library;
    int hosts = 1;
    int channels = 0;                 ///< of the rings
    double busBandwidth = 0;          ///< GB/s of the rings, as the library counts them
    double allReduce = 0;             ///< GB/s that an all-reduce is expected to get
    std::vector<std::string> doubts;  ///< why it is not certain
    std::vector<Finding> findings;
    Verdict verdict = Verdict::Undecided;
    std::vector<Gap> gaps;
  };
  /// What a job gets, as `topo plan` finds it.
  Plan plan(const PlanOptions& options = {}) const;

 private:
  struct State;
  explicit Topology(std::shared_ptr<const State> state);

  std::shared_ptr<const State> state_;
};

struct Validation {
  enum class Outcome { Loads, Misread, Rejected, Crashes };

  std::string library;
  Outcome verdict = Outcome::Loads;
  std::vector<Finding> findings;
};

struct ValidateOptions {
  std::string library;  ///< empty for the file's own
  bool complete = false;
};

/// Predicts what the library will do with a topology or graph file.
TOPO_PUBLIC Validation validate(const std::string& path, const ValidateOptions& options = {});

struct Health {
  struct Fault {
    Finding finding;     ///< its line is 0 unless it is about a file that the library would load
    std::string device;  ///< a bus id, or empty
  };

  bool isHealthy = false;  ///< no finding is an error, and the GPUs could be checked
  std::vector<Fault> faults;
  std::vector<std::string> remarks;  ///< what the command line would have said on standard error
  Verdict verdict = Verdict::Undecided;
  std::vector<Gap> gaps;
};

struct CheckOptions {
  std::string node;      ///< in any form that `Topology::load` takes; empty for this machine
  std::string expected;  ///< a known good node, or empty
  std::string library;   ///< empty for the node's own
};

/// Checks a node's health, as `topo check` does.
TOPO_PUBLIC Health check(const CheckOptions& options = {});

}  // namespace api
}  // namespace topo
