#pragma once

#include <set>
#include <string>
#include <vector>
#include "topo/machine/source/stand_ins.hpp"

namespace topo {

/// What stands in for the name of a host.
inline constexpr std::string_view kAnonymousHost = "host";

/// Lets only known words of a person's text through: the names that topo and the libraries define, and those
/// that drivers give to devices. Every other word gets a stand-in. Punctuation and white space stay, and with
/// them the text's faults.
class WordMask {
 public:
  /// `portNames` are those of the machine, which its own files show anyway.
  explicit WordMask(StandIns& standIns, const std::vector<std::string>& portNames = {});

  std::string ofText(std::string_view text) { return mask(text, false); }
  /// Short numbers pass too, unless the value is a path.
  std::string ofValue(std::string_view value) {
    return mask(value, value.find_first_of("&~") == std::string_view::npos && !isPath(value));
  }
  /// A GPU's unique id, in hexadecimal or in any other form.
  std::string ofUniqueId(std::string_view id);
  /// Why a vendor's library gave no answer. The loader's and the library's own words may name any file.
  std::string ofFailure(std::string message);
  /// The lines that name a setting that topo reads. The others become empty.
  std::string ofSettings(std::string_view text);

  StandIns& standIns() { return standIns_; }

 private:
  static bool isPath(std::string_view value);
  std::string mask(std::string_view text, bool keepsNumbers);
  bool isKnown(std::string_view word) const;

  StandIns& standIns_;
  std::vector<std::string_view> settings_;
  std::set<std::string, std::less<>> vocabulary_;
  std::set<std::string, std::less<>> portNames_;
};

}  // namespace topo
