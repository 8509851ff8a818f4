#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "topo/base/error.hpp"
#include "topo/loader/release.hpp"

namespace topo {

/// What the user has said of the release that jobs run.
class ReleaseChoice {
 public:
  ReleaseChoice() = default;
  /// Exactly this one.
  ReleaseChoice(Release given);  // NOLINT(google-explicit-constructor): a release is the plainest choice
  /// A library's bare name stands for its default: the one among `pinned`, or else the node's own.
  ReleaseChoice(std::optional<Release> given, std::vector<Release> pinned);

  bool isGiven() const { return given_ != nullptr; }

  /// For a node whose own release is `own`; null if the user has said nothing that concerns it.
  const Release* askedFor(const Release& own) const;
  /// The same, or else `own`, which must then outlive the result.
  const Release& over(const Release& own) const;

 private:
  const Release* pinnedFor(std::string_view library) const;

  std::shared_ptr<const Release> given_;
  bool isBareName_ = false;
  std::vector<std::shared_ptr<const Release>> pinned_;
};

/// A release by its name, or by the path of its library. Anything else is an Error.
Release releaseGivenAs(const std::string& text);

/// `from --for`, `installed as /usr/lib64/libnccl.so.2`.
std::string describe(const ReleaseOrigin& origin);
/// The stable name.
std::string_view nameOf(ReleaseOrigin::Kind kind);

/// Adds a remark if the release is later than any that topo knows, unless there is one already.
void remarkIfPastKnown(const Release& release, Remarks& remarks);

}  // namespace topo
