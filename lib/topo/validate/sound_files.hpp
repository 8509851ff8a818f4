#pragma once

#include <map>
#include <shared_mutex>
#include "topo/validate/validate.hpp"

namespace topo {

/// Validates the files of a fleet, most of which differ from an earlier one only in their host's name and
/// ids. No check tells such values apart but by their length and by which of them are equal, so a file that
/// loads without a warning settles all that are like it. It may be used by several threads at once.
class SoundFiles {
 public:
  /// `options` must outlive it.
  explicit SoundFiles(const ValidationOptions& options) : options_(options) {}

  /// The same as `validateInput`.
  std::vector<FileReport> validate(const Input& input);

 private:
  const ValidationOptions& options_;
  std::shared_mutex mutex_;
  std::map<std::string, std::vector<FileReport>> byShape_;
};

}  // namespace topo
