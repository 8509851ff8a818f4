#include "topo/loader/release.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "topo/base/error.hpp"
#include "topo/base/pci_ids.hpp"
#include "topo/base/text.hpp"
#include "topo/loader/release_changes.hpp"
#include "topo/machine/sysfs/processors.hpp"

namespace topo {
namespace {

/// A library, or a fork of one. A fork is a release of its parent with what `diverge` changes.
struct Library {
  std::string_view name;
  std::string_view title;
  std::span<const Change> (*changes)();
  // These three are lists of versions, separated by spaces and newest first.
  std::string_view run{};       ///< those whose own answers topo has been compared with
  std::string_view stricter{};  ///< those that jobs still run, and that reject a file which the next loads
  std::string_view outdated{};  ///< the same, but out of use
  Version forkedAt{};
  void (*diverge)(Release&) = nullptr;

  std::string_view newest() const { return run.substr(0, run.find(' ')); }
};

constexpr auto kLibraries = std::to_array<Library>({
    {.name = "nccl",
     .title = "NCCL",
     .changes = ncclChanges,
     .run =
         "2.32.3 2.30.7 2.30.4 2.29.7 2.29.3 2.28.9 2.28.3 2.27.7 2.27.5 2.27.3 2.26.5 2.26.2 2.25.1 2.24.3 "
         "2.23.4 2.22.3 2.21.5",
     .stricter = "2.30.7 2.29.3 2.26.5 2.25.1 2.23.4 2.21.5",
     .outdated = "2.20"},
    {.name = "rccl",
     .title = "RCCL",
     .changes = rcclChanges,
     .run = "2.28.3 2.27.7 2.26.6 2.21.5",
     .stricter = "2.26.6 2.21.5",
     .outdated = "2.20"},
    {.name = "sccl",
     .title = "SCCL",
     .changes = rcclChanges,
     .forkedAt = {2, 18},
     .diverge = [](Release& r) { r.crashesOnUnknownGpuChild = r.devFollowsBusOrder = false; }},
});

/// The RCCL that each release of ROCm comes with.
constexpr auto kRocmReleases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"5.7", "2.17"},
    {"6.0", "2.18"},
    {"6.2", "2.20"},
    {"6.3", "2.21.5"},
    {"6.4", "2.22.3"},
    {"7.0", "2.26.6"},
    {"7.1", "2.27.7"},
    {"7.2", "2.27.7"},
    {"7.11", "2.28.3"},
    {"7.12", "2.28.3"},
});

Release releaseOfRocm(std::string_view number) {
  const auto series = number.substr(0, number.find('.', number.find('.') + 1));
  const bool hasSoundPatch = series == number || parseInteger<unsigned>(number.substr(series.size() + 1));
  std::vector<std::string_view> known;
  for (const auto& [rocm, rccl] : kRocmReleases) {
    if (rocm == series && hasSoundPatch) return releaseNamed(fmt::format("rccl-{}", rccl));
    known.push_back(rocm);
  }
  throw Error(
      "which RCCL comes with ROCm \"{}\" is not known; name one of rocm-{}, or the RCCL release itself",
      number, fmt::join(known, ", "));
}

/// Of a version that names only its series.
constexpr std::uint16_t kLastPatch = UINT16_MAX;

std::optional<Version> parseVersion(std::string_view text) {
  const auto parts = split(text, ".");
  if (parts.size() < 2 || parts.size() > 3 || text.ends_with('.')) return std::nullopt;
  const auto first = parseInteger<std::uint16_t>(parts[0]);
  const auto second = parseInteger<std::uint16_t>(parts[1]);
  const auto patch = parts.size() == 3 ? parseInteger<std::uint16_t>(parts[2]) : kLastPatch;
  if (first != 2 || !second || !patch) return std::nullopt;
  return Version{*first, *second, *patch};
}

Standing standingOf(const Library& library, std::string_view number) {
  if (std::ranges::count(split(library.run, " "), number) > 0) return Standing::Run;
  auto version = parseVersion(number);
  const auto newest = parseVersion(library.newest());
  if (version && version->patch == kLastPatch) version->patch = 0;
  return newest && version > newest ? Standing::PastKnown : Standing::Inferred;
}

Release makeRelease(const Library& library, std::string_view number) {
  Release release;
  release.library = library.name;
  release.name = fmt::format("{}{}{}", library.name, number.empty() ? "" : "-", number);
  release.title = fmt::format("{}{}{}", library.title, number.empty() ? "" : " ", number);
  release.standing = standingOf(library, number);
  const auto version =
      library.diverge != nullptr ? library.forkedAt : parseVersion(number).value_or(Version{});
  for (const auto& change : library.changes()) {
    if (change.since <= version) change.apply(release);
  }
  if (library.diverge != nullptr) library.diverge(release);
  return release;
}

std::size_t placeOfLibrary(std::string_view name) {
  return static_cast<std::size_t>(std::ranges::find(kLibraries, name, &Library::name) - kLibraries.begin());
}

}  // namespace

bool Release::reads(Tag tag) const {
  switch (tag) {
    case Tag::Nvlink:
    case Tag::Xgmi: return tag == gpuLink;
    case Tag::C2c: return readsC2c;
    case Tag::Pcilink: return readsPciLink;
    case Tag::Npu:
    case Tag::Hccs:
    case Tag::Seen:
    case Tag::Unknown: return false;
    default: return true;
  }
}

Release releaseNamed(std::string_view name) {
  const auto dash = name.find('-');
  const auto libraryName = lowerCase(name.substr(0, dash));
  if (libraryName == "rocm")
    return releaseOfRocm(dash == std::string_view::npos ? "" : name.substr(dash + 1));
  std::vector<std::string_view> names;
  for (const auto& library : kLibraries) {
    names.push_back(library.name);
    if (library.name != libraryName) continue;
    if (dash == std::string_view::npos) return newestRelease(library.name);
    // A package's version goes on with -1, and the library's banner with +cuda12.4.
    const auto version = name.substr(dash + 1, name.find_first_of("-+", dash + 1) - dash - 1);
    if (!parseVersion(version)) continue;
    auto release = makeRelease(library, version);
    release.origin.kind = ReleaseOrigin::Kind::Option;
    return release;
  }
  throw BadValue(
      name, "unknown library \"{}\"; name one of {}, or a release such as nccl-2.26, rccl-2.21.5 or rocm-7.0",
      name, fmt::join(names, ", "));
}

const std::vector<Release>& newestReleases() {
  static const auto kNewest = [] {
    std::vector<Release> releases;
    releases.reserve(kLibraries.size());
    for (const auto& library : kLibraries) releases.push_back(makeRelease(library, library.newest()));
    return releases;
  }();
  return kNewest;
}

const Release& newestRelease(std::string_view library) {
  return newestReleases().at(placeOfLibrary(library));
}

const Release* releaseForGpusOf(std::uint32_t vendor) {
  const auto found = std::ranges::find(newestReleases(), vendor, &Release::gpuVendor);
  return found == newestReleases().end() ? nullptr : &*found;
}

const Release& releaseOfFile(std::string_view version) {
  const auto number = leadingNumber(trimmed(version));
  for (const auto& release : newestReleases()) {
    if (number == release.fileVersion) return release;
  }
  return newestReleases().front();
}

const std::vector<StricterRelease>& stricterReleases(std::string_view library) {
  static const auto kStricter = [] {
    std::array<std::vector<StricterRelease>, kLibraries.size()> stricter;
    for (std::size_t i = 0; i < kLibraries.size(); ++i) {
      const auto& each = kLibraries[i];
      for (const auto number : split(each.stricter, " "))
        stricter[i].push_back({makeRelease(each, number), true});
      for (const auto number : split(each.outdated, " "))
        stricter[i].push_back({makeRelease(each, number), false});
    }
    return stricter;
  }();
  return kStricter.at(placeOfLibrary(library));
}

int familyIdFor(const Release& release, int linuxFamily) {
  return release.numbersFamiliesAsLinux ? linuxFamily : libraryFamily(linuxFamily);
}

}  // namespace topo
