#pragma once

#include <functional>

#include "topo/render/findings.hpp"
#include "topo/validate/validate.hpp"

namespace topo {

struct ValidationRun {
  ValidationOptions options;
  const ReportFormat& format;
  Style style{};
  bool fix = false;
  /// Both are called one at a time, in the order of the files.
  std::function<void(std::string_view)> write{};
  std::function<void(const Remarks& changes, const std::string& trouble)> remark{};
};

/// Validates every file, in parallel. One that cannot be read or written does not stop the others.
Tally validateFiles(const FilesToValidate& files, const ValidationRun& run);

/// A form of a node that no library loads is an Error that says what to do with it. Other XML that a search
/// has come upon gives a remark and nothing.
std::optional<Input> readToValidate(const FilesToValidate& files, std::size_t index, Remarks& remarks);

/// What went unread on the machine that files are held against.
std::vector<Gap> gapsOfMachine(const Inventory& machine, const ValidationOptions& options);

/// A run that has passed over every file has found nothing right, so that is an Error.
void requireSomeFile(const Tally& tally);

}  // namespace topo
