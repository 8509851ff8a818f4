#pragma once

#include <string>
#include <vector>

#include "support/run.hpp"

namespace topo::test {

/// A command to run on the files of one folder, and what its standard output must and must not hold.
struct FolderCase {
  std::string folder;
  std::string command;
  Exit exit;
  std::vector<std::string> says;
  std::vector<std::string> doesNotSay{};
};

/// `family` is a folder of tests/cases.
inline void checkCases(const std::string& family, const std::vector<FolderCase>& cases) {
  for (const auto& each : cases) {
    INFO(each.folder << ": topo " << each.command);
    const auto outcome = shell(each.exit, "topo " + each.command,
                               TOPO_SOURCE_DIR "/tests/cases/" + family + '/' + each.folder);
    for (const auto& part : each.says) CHECK_THAT(outcome.out, says(part));
    for (const auto& part : each.doesNotSay) CHECK_THAT(outcome.out, !says(part));
  }
}

}  // namespace topo::test
