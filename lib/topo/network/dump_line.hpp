#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include "topo/network/wiring.hpp"

namespace topo {

// The lines of ibnetdiscover's output, one at a time. Their text must outlive the results.

/// One end of a cable, or in a record's header the node alone.
struct DumpEnd {
  Unit::Kind kind = Unit::Kind::Switch;
  std::uint64_t id = 0;  ///< the node's GUID, or under `-p` the port's
  std::uint32_t number = 0;
  std::uint64_t portGuid = 0;
  std::string_view label{};
  std::string_view description{};
};

struct DumpLink {
  DumpEnd own;
  std::optional<DumpEnd> far{};  ///< nothing for a port that is not connected
  LinkRate rate{};
};

/// `Switch 41 "S-aa00000000001000" # "leaf"`. Nothing if it is no header.
std::optional<DumpEnd> parseRecordHeader(std::string_view line);

/// Whether it starts as the lines below a header do, and not as a shell's `[1]+ Done`.
bool startsAsPortLine(std::string_view line);
/// `[1] "H-0c42a10300000100"[1](c42a10300000101) # "gpu001 mlx5_0" lid 4 4xHDR`. Nothing if it is damaged.
std::optional<DumpLink> parsePortLine(std::string_view line, const DumpEnd& header);

/// These two are the same for a line of `ibnetdiscover -p`.
bool startsAsListedPort(std::string_view line);
std::optional<DumpLink> parseListedPort(std::string_view line);

}  // namespace topo
