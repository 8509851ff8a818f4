#pragma once

#include <nlohmann/json_fwd.hpp>

#include "topo/render/findings.hpp"

namespace topo {

nlohmann::ordered_json jsonOf(const Finding& finding);
nlohmann::ordered_json jsonOf(const FileReport& report);

// The parts of the `json` and `sarif` formats.
RenderedReport jsonReport(const FileReport& report, const Style& style);
std::string jsonClosing(const Tally& tally, std::vector<Json>&& files);
RenderedReport sarifResults(const FileReport& report, const Style& style);
std::string sarifClosing(const Tally& tally, std::vector<Json>&& results);

Json jsonOf(const ReleaseOrigin& origin);

}  // namespace topo
