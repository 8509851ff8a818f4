#include "topo/loader/given_settings.hpp"

#include <algorithm>
#include <set>
#include "topo/base/file.hpp"
#include "topo/base/text.hpp"
#include "topo/loader/release_choice.hpp"

namespace topo {

GivenSettings::GivenSettings(const std::vector<std::string>& assignments,
                             const std::optional<std::string>& file) {
  for (const auto& assignment : assignments) {
    const auto equals = assignment.find('=');
    if (equals == std::string::npos || equals == 0)
      throw Error("--env: \"{}\" is not of the form NAME=VALUE", assignment);
    environment_.insert(environment_.begin(),
                        {assignment.substr(0, equals), assignment.substr(equals + 1), "--env"});
  }
  if (!file) return;
  InputFile input(*file, InputFile::Content::Bytes);
  fileName_ = input.name();
  fileText_ = input.readAll(kMebibyte);
  if (fileText_.find('\0') != std::string::npos)
    throw Error("{}:1: not plain text, so no library could read it; save it as UTF-8", fileName_);
}

std::string GivenSettings::describe() const {
  std::vector<std::string> parts;
  for (auto each = environment_.rbegin(); each != environment_.rend(); ++each)
    parts.push_back(each->name + '=' + each->value);
  if (!fileName_.empty()) parts.push_back(fileName_);
  return listed(parts, parts.size());
}

Release GivenSettings::applyTo(Release release, Remarks& remarks) const {
  remarkIfPastKnown(release, remarks);
  auto settings = environment_;
  std::ranges::move(parseSettingsFile(fileName_, fileText_, release.settingsFiles),
                    std::back_inserter(settings));
  std::set<std::string> seen;
  std::vector<std::string> notModelled;
  for (const auto& setting : settings) {
    if (setting.isAssignment && !seen.insert(setting.name).second) continue;
    if (const auto warning = applySetting(setting, release)) {
      remarks.push_back("warning: " + *warning);
    } else if (std::ranges::count(settingNames(), setting.name) == 0) {
      notModelled.push_back(setting.name);
    }
  }
  if (!notModelled.empty())
    remarks.push_back(fmt::format("{} {} not among the settings that topo models, and {} nothing here",
                                  listed(notModelled, 8), notModelled.size() > 1 ? "are" : "is",
                                  notModelled.size() > 1 ? "change" : "changes"));
  return release;
}

}  // namespace topo
