#include "topo/memory/trace.hpp"

#include <libfccp/csv.h>
#include <algorithm>
#include <array>
#include <limits>
#include <tuple>
#include <utility>

#include "topo/base/error.hpp"
#include "topo/base/file.hpp"
#include "topo/base/other_tools.hpp"
#include "topo/base/packing.hpp"
#include "topo/base/text.hpp"
#include "topo/memory/ownership.hpp"

namespace topo {
namespace {

/// Feeds a file to the CSV parser, which takes one line for one row. Call stacks hold line breaks inside
/// their quotes, so those become spaces here.
class CsvSource : public io::ByteSourceBase {
 public:
  /// For each row with line breaks inside it, the number of all such breaks up to its end.
  using Folds = std::vector<std::pair<std::size_t, std::size_t>>;

  /// `folds` must outlive the parser, which destroys its source early.
  CsvSource(const std::string& path, Folds& folds) : file_(path), folds_(folds) {}
  int read(char* buffer, int size) override;

  /// The line of the file on which the parser's `row` starts.
  static std::size_t lineOf(std::size_t row, const Folds& folds);

 private:
  InputFile file_;
  Folds& folds_;
  std::size_t row_ = 1;
  bool inQuotes_ = false;
  bool atStart_ = true;
  bool endedInReturn_ = false;
};

int CsvSource::read(char* buffer, int size) {
  // The parser takes a short read for the end of the file.
  std::size_t filled = 0;
  while (const auto got = file_.read(buffer + filled, static_cast<std::size_t>(size) - filled)) filled += got;
  if (atStart_) refusePacked(file_.name(), {buffer, filled});
  if (atStart_) refuseOtherToolsOutput(file_.name(), {buffer, filled});
  if (std::exchange(atStart_, false) && std::string_view(buffer, filled).starts_with(kUtf8Mark))
    std::fill_n(buffer, kUtf8Mark.size(), ' ');
  // The line was ended by the carriage return at the end of the last block.
  if (filled > 0 && std::exchange(endedInReturn_, buffer[filled - 1] == '\r') && buffer[0] == '\n')
    buffer[0] = ' ';
  for (char& c : std::span(buffer, filled)) {
    if (static_cast<unsigned char>(c) > '"') continue;
    if (c == '"') inQuotes_ = !inQuotes_;
    if (c == '\0')
      throw Error("{}:{}: not a CSV file in UTF-8: it holds a NUL byte", file_.name(), lineOf(row_, folds_));
    if (c == '\r' && (&c + 1 == buffer + filled || (&c)[1] != '\n'))
      c = '\n';  // as spreadsheets on the Mac end lines
    if (c != '\n') continue;
    if (!inQuotes_) {
      ++row_;
      continue;
    }
    c = ' ';
    if (folds_.empty() || folds_.back().first != row_)
      folds_.emplace_back(row_, folds_.empty() ? 0 : folds_.back().second);
    ++folds_.back().second;
  }
  return static_cast<int>(filled);
}

std::size_t CsvSource::lineOf(std::size_t row, const Folds& folds) {
  const auto later =
      std::partition_point(folds.begin(), folds.end(), [&](const auto& fold) { return fold.first < row; });
  return row + (later == folds.begin() ? 0 : later[-1].second);
}

/// The columns that are read; an absent one stays empty.
struct TraceRow {
  const char *id = "", *event = "", *type = "", *name = "", *time = "", *process = "", *device = "",
             *address = "", *attributes = "";
};

/// What is read of a row's `{key:value,...}`.
struct RowAttributes {
  std::string_view size, owner, module, type;

  explicit RowAttributes(std::string_view text) {
    if (text.starts_with('{')) text.remove_prefix(1);
    if (text.ends_with('}')) text.remove_suffix(1);
    // A shape's commas make pieces without a key, which are passed over like unknown keys.
    while (!text.empty()) {
      const auto piece = takeUpTo(text, ',');
      const auto colon = piece.find(':');
      const auto key = trimmed(piece.substr(0, colon));
      auto* const field = key == "size"    ? &size
                          : key == "owner" ? &owner
                          : key == "MID"   ? &module
                          : key == "type"  ? &type
                                           : nullptr;
      if (field != nullptr && colon != std::string_view::npos) *field = trimmed(piece.substr(colon + 1));
    }
  }
};

template <class T>
T wholeNumber(std::string_view text, std::string_view what) {
  if (const auto number = parseDecimalOrHex<T>(text)) return *number;
  const bool rounded = leadingNumber(text) && (contains(text, "E+") || contains(text, "e+"));
  throw Error("the {} \"{}\" is not a whole number{}", what, text.substr(0, 40),
              rounded ? ": a spreadsheet has rounded it, so use the dump as MemScope wrote it" : "");
}

template <class T>
T smallId(NameTable& table, std::string_view name, std::string_view what) {
  const auto id = table.idOf(name);
  if (id > std::numeric_limits<T>::max())
    throw Error("past the limit of {} {}", std::numeric_limits<T>::max() + 1, what);
  return static_cast<T>(id);
}

/// MemScope's own spelling of an event, which a person may have changed; nothing if it has no such event.
std::optional<std::string_view> eventNamed(std::string_view name) {
  constexpr auto kEvents = std::to_array<std::string_view>(
      {"MALLOC", "FREE", "ACCESS", "OP_LAUNCH", "KERNEL_LAUNCH", "MSTX", "SYSTEM", "SNAPSHOT", "OOM_DETAIL"});
  const auto* found = std::ranges::find(kEvents, name);
  if (found == kEvents.end()) found = std::ranges::find(kEvents, lowerCase(trimmed(name)), lowerCase);
  return found != kEvents.end() ? std::optional(*found) : std::nullopt;
}

void addRow(const TraceRow& row, std::string_view name, Trace& trace) {
  using Kind = TraceEvent::Kind;
  if (name != "MALLOC" && name != "FREE" && name != "ACCESS") return;
  TraceEvent event{};
  event.kind = name == "MALLOC" ? Kind::Allocate : name == "FREE" ? Kind::Free : Kind::Access;
  const RowAttributes attributes(event.kind == Kind::Free ? "" : row.attributes);
  if (event.kind == Kind::Access && !isAtenAccess(row.name, attributes.type)) return;
  event.time = wholeNumber<std::int64_t>(row.time, "timestamp");
  event.address = wholeNumber<std::uint64_t>(row.address, "address");
  event.process = wholeNumber<std::uint32_t>(row.process, "process id");
  event.row = parseInteger<std::uint32_t>(row.id).value_or(0);
  event.pool =
      smallId<std::uint8_t>(trace.pools, event.kind == Kind::Access ? kTorchPool : row.type, "event types");
  if (event.kind == Kind::Allocate) {
    // Below a tebibyte, the sum of all the blocks that fit in memory cannot overflow.
    constexpr std::int64_t kMostBytes = std::int64_t{1} << 40U;
    event.size = wholeNumber<std::int64_t>(attributes.size, "size");
    if (event.size < 0 || event.size > kMostBytes)
      throw Error("the size {} is not that of a block", event.size);
    event.device = smallId<std::uint16_t>(trace.devices, row.device, "devices");
    // An owner that starts with '@' is the user's labels alone.
    event.ownerIsDerived = attributes.owner.empty() || attributes.owner.starts_with('@');
    event.owner = event.ownerIsDerived
                      ? trace.owners.idOf(
                            derivedOwner(row.type, parseInteger(attributes.module)).append(attributes.owner))
                      : trace.owners.idOf(attributes.owner);
  }
  trace.events.push_back(event);
}

using TraceReader = io::CSVReader<10, io::trim_chars<' '>, io::double_quote_escape<',', '"'>,
                                  io::throw_on_overflow, io::empty_line_comment>;

/// The rows of events that MemScope is not known to write.
struct UnknownRows {
  std::size_t count = 0;
  std::string firstEvent{};
  unsigned firstRow = 0;
};

UnknownRows readRows(TraceReader& reader, Trace& trace) {
  reader.read_header(io::ignore_extra_column | io::ignore_missing_column, "ID", "Event", "Event Type", "Name",
                     "Timestamp(ns)", "Timestamp(us)", "Process Id", "Device Id", "Ptr", "Attr");
  for (const char* column :
       {"Event", "Event Type", "Timestamp(ns)", "Process Id", "Device Id", "Ptr", "Attr"}) {
    if (reader.has_column(column) || (contains(column, "Timestamp") && reader.has_column("Timestamp(us)")))
      continue;
    throw Error(
        "the header has no column \"{}\"; a MemScope dump starts with its header, in MemScope's own "
        "capitals, and is separated by commas",
        column);
  }
  UnknownRows unknown;
  for (TraceRow row; reader.read_row(row.id, row.event, row.type, row.name, row.time, row.time, row.process,
                                     row.device, row.address, row.attributes);) {
    if (const auto name = eventNamed(row.event)) {
      addRow(row, *name, trace);
    } else if ((*row.event != '\0' || *row.address != '\0') && unknown.count++ == 0) {
      unknown.firstEvent = std::string_view(row.event).substr(0, 40);
      unknown.firstRow = reader.get_file_line();
    }
  }
  return unknown;
}

}  // namespace

std::uint32_t NameTable::idOf(std::string_view name) {
  if (const auto known = ids_.find(name); known != ids_.end()) return known->second;
  return ids_.emplace(names_.emplace_back(name), ids_.size()).first->second;
}

Trace readTrace(const std::string& path, Remarks& remarks) {
  Trace trace;
  {
    CsvSource::Folds folds;
    TraceReader reader(inputName(path), std::make_unique<CsvSource>(path, folds));
    const auto place = [&] {
      return fmt::format("{}:{}", inputName(path),
                         CsvSource::lineOf(std::max(reader.get_file_line(), 1U), folds));
    };
    try {
      const auto unknown = readRows(reader, trace);
      if (unknown.count > 0)
        remarks.push_back(fmt::format("{}:{}: \"{}\" is no event of MemScope's; left out {} of that kind",
                                      inputName(path), CsvSource::lineOf(unknown.firstRow, folds),
                                      unknown.firstEvent, counted(unknown.count, "row")));
    } catch (const Error& error) {
      if (std::string_view(error.what()).starts_with(inputName(path) + ':')) throw;
      throw Error("{}: {}", place(), error.what());
    } catch (const io::error::header_missing&) {
      throw Error("{}: the file is empty", place());
    } catch (const io::error::too_few_columns&) {
      throw Error("{}: this row has fewer columns than the header; the file may have been cut short",
                  place());
    } catch (const io::error::too_many_columns&) {
      throw Error("{}: this row has more columns than the header", place());
    } catch (const io::error::escaped_string_not_closed&) {
      throw Error("{}: a quote on this row is never closed; the file may have been cut short", place());
    } catch (const io::error::base& error) {
      throw Error("{}: {}", place(), error.what());
    }
  }
  std::stable_sort(trace.events.begin(), trace.events.end(), [](const auto& a, const auto& b) {
    return std::tie(a.time, a.row) < std::tie(b.time, b.row);
  });
  return trace;
}

}  // namespace topo
