#pragma once

#include <CLI/CLI.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "topo/base/source_text.hpp"

namespace topo {

/// CLI11's own files, which several commands may share: each takes the lines before any section, and those of
/// its own.
class SharedConfig : public CLI::ConfigTOML {
 public:
  explicit SharedConfig(const CLI::App& app) : app_(app) {}

  std::vector<CLI::ConfigItem> from_config(std::istream& input) const override;

  /// `site.conf:3`, if the file has given this value.
  std::optional<std::string> placeOf(std::string_view value) const;

 private:
  const CLI::App& app_;
  mutable SourceText source_;
  mutable std::vector<CLI::ConfigItem> items_;
};

}  // namespace topo
