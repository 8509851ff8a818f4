#include "topo/loader/release_choice.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>

#include "topo/base/file.hpp"
#include "topo/base/text.hpp"
#include "topo/machine/source/library_version.hpp"

namespace topo {

ReleaseChoice::ReleaseChoice(Release given) : given_(std::make_shared<Release>(std::move(given))) {}

ReleaseChoice::ReleaseChoice(std::optional<Release> given, std::vector<Release> pinned)
    : isBareName_(given && given->origin.kind == ReleaseOrigin::Kind::Default) {
  if (given) given_ = std::make_shared<Release>(std::move(*given));
  for (auto& release : pinned) pinned_.push_back(std::make_shared<Release>(std::move(release)));
}

const Release* ReleaseChoice::pinnedFor(std::string_view library) const {
  const auto found = std::ranges::find(pinned_, library, &Release::library);
  return found != pinned_.end() ? found->get() : nullptr;
}

const Release* ReleaseChoice::askedFor(const Release& own) const {
  if (!given_) return pinnedFor(own.library);
  if (!isBareName_) return given_.get();
  if (const auto* pinned = pinnedFor(given_->library)) return pinned;
  return given_->library == own.library ? &own : given_.get();
}

const Release& ReleaseChoice::over(const Release& own) const {
  const auto* asked = askedFor(own);
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): `own` is an entry of a static table
  return asked != nullptr ? *asked : own;
}

Release releaseGivenAs(const std::string& text) {
  if (!contains(text, "/") && !contains(text, ".so")) return releaseNamed(text);
  const Descriptor file(open(text.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (!file) throw BadValue(text, "{}: cannot read: {}", text, lastSystemError());
  const auto name = readLibraryRelease(file.get());
  if (!name)
    throw BadValue(text,
                   "{}: states no release of NCCL or RCCL; in a Python environment, give "
                   "site-packages/nvidia/nccl/lib/libnccl.so.2 or site-packages/torch/lib/librccl.so",
                   text);
  auto release = releaseNamed(*name);
  release.origin.place = text;
  return release;
}

std::string describe(const ReleaseOrigin& origin) {
  using enum ReleaseOrigin::Kind;
  const auto file = origin.place.empty() ? "" : ", as " + origin.place + " states";
  switch (origin.kind) {
    case Default: return "the newest that topo knows";
    case Installed: return "installed on the node" + file;
    case Variable: return "from TOPO_FOR" + file;
    case Config: return "from " + origin.place;
    case Option: break;
  }
  return "from --for" + file;
}

std::string_view nameOf(ReleaseOrigin::Kind kind) {
  constexpr std::array<std::string_view, 5> kNames{"default", "installed", "variable", "config", "option"};
  return kNames.at(static_cast<std::size_t>(kind));
}

void remarkIfPastKnown(const Release& release, Remarks& remarks) {
  if (release.standing != Standing::PastKnown) return;
  auto remark = fmt::format("{} is later than any release that topo knows, and is taken to be like {}",
                            release.title, newestRelease(release.library).title);
  if (std::ranges::count(remarks, remark) == 0) remarks.push_back(std::move(remark));
}

}  // namespace topo
