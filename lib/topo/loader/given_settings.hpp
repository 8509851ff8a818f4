#pragma once

#include <optional>
#include <string>
#include <vector>
#include "topo/base/error.hpp"
#include "topo/loader/release.hpp"

namespace topo {

/// What `--env` and `--conf` give.
class GivenSettings {
 public:
  GivenSettings() = default;
  /// Each of `assignments` is `NAME=VALUE`. One that is not, or a file that cannot be read, is an Error.
  GivenSettings(const std::vector<std::string>& assignments, const std::optional<std::string>& file);

  bool empty() const { return environment_.empty() && fileName_.empty(); }
  /// The assignments in the order given, and the name of the file.
  std::string describe() const;
  /// `release` with these in force, and a remark on each that does not do what it seems to.
  Release applyTo(Release release, Remarks& remarks) const;

 private:
  std::vector<Setting> environment_;  ///< the last first, as it wins
  std::string fileName_;
  std::string fileText_;
};

}  // namespace topo
