#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "topo/base/error.hpp"

namespace topo {

/// Gives each distinct name a small number, so that millions of events need not each hold a string.
class NameTable {
 public:
  std::uint32_t idOf(std::string_view name);
  const std::string& operator[](std::uint32_t id) const { return names_[id]; }

 private:
  std::deque<std::string> names_;
  std::unordered_map<std::string_view, std::uint32_t> ids_;
};

struct TraceEvent {
  enum class Kind : std::uint8_t { Allocate, Access, Free };

  std::int64_t time;
  std::uint64_t address;
  std::int64_t size;
  std::uint32_t row;  ///< the dump's ID, which orders the events of one instant
  std::uint32_t process;
  std::uint32_t owner;
  std::uint16_t device;
  std::uint8_t pool;
  Kind kind : 2;
  bool ownerIsDerived : 1;
};

/// The allocations, frees and ATen accesses of a MemScope dump, in the order of time.
struct Trace {
  std::vector<TraceEvent> events;
  NameTable owners;
  NameTable devices;
  NameTable pools;
};

/// Reads a CSV dump of either generation. What cannot be read rightly is an Error with its line.
Trace readTrace(const std::string& path, Remarks& remarks);

}  // namespace topo
