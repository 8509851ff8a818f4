#pragma once

// The public interface of libtopo. A function that cannot do its work throws std::runtime_error, with a
// message that names the file, line and cause. Names of libraries, rules, verdicts and formats are those of
// the command line.

#include <memory>
#include <string>
#include <vector>

#define TOPO_PUBLIC __attribute__((visibility("default")))

namespace topo {

/// A topology. It never changes, so copies are cheap and threads may share one.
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
  static Topology load(const std::string& path);

  /// With no option set, the libraries' `keep="1"` rule.
  Topology trim(const TrimOptions& options) const;
  /// `xml`, `json`, `tree`, `paths`, `matrix`, `svg` or `dot`.
  std::string write(const std::string& format = "xml") const;
  /// What the command line would have said on standard error while making it.
  const std::vector<std::string>& remarks() const;

  struct Change {
    std::string kind;
    std::string message;
    std::vector<std::string> consequences;
    bool isNote = false;
  };
  /// How `other` differs from this one.
  std::vector<Change> diff(const Topology& other) const;

 private:
  struct State;
  explicit Topology(std::shared_ptr<const State> state);

  std::shared_ptr<const State> state_;
};

struct Finding {
  enum class Level { Note, Warning, Error };

  std::string rule;
  Level severity = Level::Note;
  int line = 0;
  int column = 0;
  std::string message;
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

}  // namespace topo
