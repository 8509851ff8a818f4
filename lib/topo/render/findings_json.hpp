#pragma once

#include <nlohmann/json_fwd.hpp>

#include "topo/render/findings.hpp"

namespace topo {

nlohmann::ordered_json jsonOf(const Diagnostic& finding);
nlohmann::ordered_json jsonOf(const FileReport& report);

// The parts of the `json` and `sarif` formats.
std::string jsonOpening();
std::string jsonReport(const FileReport& report, const Style& style);
std::string jsonClosing(const Tally& tally);
std::string sarifOpening();
std::string sarifResults(const FileReport& report, const Style& style);
std::string sarifClosing(const Tally& tally);

}  // namespace topo
