#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace topo {

/// The bits of the ACS control word that redirect peer-to-peer requests and completions.
inline constexpr std::uint16_t kAcsRedirects = 0x0c;
/// The bit that lets requests whose addresses ATS has translated pass all the same.
inline constexpr std::uint16_t kAcsDirectTranslated = 0x40;

/// The ACS control word in a function's configuration space, or 0 if it has no such capability. Nothing if
/// the bytes stop short of the extended space, as they do for anyone but root.
std::optional<std::uint16_t> findAcsControl(std::string_view config);

}  // namespace topo
