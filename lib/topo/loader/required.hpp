#pragma once

#include <optional>
#include <string_view>
#include "topo/findings/finding.hpp"
#include "topo/loader/release.hpp"

namespace topo {

/// The attribute of `element` that looks like a slip for `key`, if any.
const Attribute* misspellingOf(const Element& element, Key key);

/// The reverse: the attribute that `element` lacks and that `name` looks like a slip for, if any.
std::optional<std::string_view> attributeMeantBy(const Element& element, std::string_view name);

/// Reports that `element` lacks `key`, at the misspelt attribute if there is one.
Finding& reportMissing(const Release& release, const Element& element, Key key, LoadResult effect,
                       Findings& findings);

/// For a file that is read alone, and has left to a job's library what that finds out for itself.
inline constexpr const char* kAdviceToPin =
    "this form is for jobs, whose library fills in the rest; `topo dump --pinned` writes one that stands "
    "alone";

}  // namespace topo
