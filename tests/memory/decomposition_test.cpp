#include <fmt/format.h>

#include <map>

#include "support/run.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

constexpr const char* kTraceHeader =
    "ID,Event,Event Type,Name,Timestamp(ns),Process Id,Thread Id,Device Id,Ptr,Attr\n";

std::string row(const char* event, const char* type, int time, int address, const std::string& attributes,
                const char* name = "N/A", int process = 1) {
  return fmt::format("{0},{1},{2},{3},{0},{4},1,0,{5:#x},\"{{{6}}}\"\n", time, event, type, name, process,
                     address, attributes);
}

void addOwnerPaths(const nlohmann::json& node, const std::string& above, std::map<std::string, int>& paths) {
  for (const auto& child : node["children"]) {
    const auto path = above + child["name"].get<std::string>();
    paths[path] = child["bytes"];
    addOwnerPaths(child, path + '@', paths);
  }
}

using Owned = std::map<std::string, int>;
Owned ownersAt(const std::string& rows, const std::string& instant = "end") {
  const auto device =
      run("memory --trace - -f json --at " + instant, kTraceHeader + rows).json()["devices"][0];
  Owned paths{{"", device["driver"]["bytes"]}};
  for (const char* tree : {"driver", "pooled"}) addOwnerPaths(device[tree], "", paths);
  return paths;
}

TEST_CASE("a driver block belongs to its module", "[memory]") {
  CHECK(ownersAt(row("MALLOC", "HAL", 1, 100, "size:1,owner:,MID:3") +
                 row("MALLOC", "HAL", 2, 200, "size:2,MID:74") +
                 row("MALLOC", "HAL", 3, 300, "size:4,MID:75") + row("MALLOC", "HAL", 4, 400, "size:8")) ==
        Owned{{"", 15}, {"CANN", 15}, {"CANN@HCCL", 1}, {"CANN@AML", 2}, {"CANN@UNKNOWN", 12}});
}

TEST_CASE("a pool block belongs to its pool, and is never added to the driver's", "[memory]") {
  std::string rows = row("MALLOC", "HAL", 1, 100, "size:90,MID:33");
  for (const char* pool : {"PTA", "PTA_WORKSPACE", "ATB", "MINDSPORE"})
    rows += row("MALLOC", pool, 2, 100, "size:10");
  CHECK(ownersAt(rows) == Owned{{"", 90},
                                {"CANN", 90},
                                {"CANN@APP", 90},
                                {"PTA", 10},
                                {"PTA_WORKSPACE", 10},
                                {"ATB", 10},
                                {"MINDSPORE", 10}});
}

TEST_CASE("only ATen's access, inside a block of exactly PTA, makes it ATen's", "[memory]") {
  const auto after = [](const char* pool, const std::string& owner, int address, const char* name,
                        const std::string& type) {
    return ownersAt(row("MALLOC", pool, 1, 100, "size:10" + owner) +
                    row("ACCESS", "READ", 2, address, "shape:[2,3]" + type, name))["PTA@ops@aten"];
  };
  CHECK(after("PTA", "", 109, "torch._ops.aten.add", "") == 10);
  CHECK(after("PTA", "", 100, "add", ",type:PTA") == 10);
  CHECK(after("PTA", "", 110, "torch._ops.aten.add", "") == 0);
  CHECK(after("PTA", "", 100, "LinearOperation", ",type:ATB") == 0);
  CHECK(after("PTA_WORKSPACE", "", 100, "torch._ops.aten.add", "") == 0);
  CHECK(after("PTA", ",owner:PTA@model@weight", 100, "torch._ops.aten.add", "") == 0);
}

TEST_CASE("a recorded owner stands, with optimizer and user labels of either generation", "[memory]") {
  CHECK(ownersAt(row("MALLOC", "PTA", 1, 100, "size:1,owner:PTA@model@gradient@layer1") +
                 row("MALLOC", "PTA", 2, 200, "size:2,owner:PTA@model@optimizer_state") +
                 row("MALLOC", "PTA", 3, 300, "owner:PTA@weight@@ops,size:4") +
                 row("MALLOC", "ATB", 4, 400, "size:8,owner:@mine")) ==
        Owned{{"", 0},
              {"PTA", 7},
              {"PTA@model", 3},
              {"PTA@model@gradient", 1},
              {"PTA@model@gradient@layer1", 1},
              {"PTA@model@optimizer_state", 2},
              {"PTA@weight", 4},
              {"PTA@weight@ops", 4},
              {"ATB", 8},
              {"ATB@mine", 8}});
}

TEST_CASE("rows are sorted, and paired by process, pool and address", "[memory]") {
  const auto rows = row("FREE", "PTA", 30, 100, "size:-4") + row("MALLOC", "PTA", 20, 100, "size:4") +
                    row("MALLOC", "HAL", 10, 100, "size:50") + row("MALLOC", "HAL", 10, 100, "size:50") +
                    row("FREE", "HAL", 35, 100, "", "N/A", 2) +
                    replaced(row("FREE", "HAL", 40, 100, ""), ",1,0,", ",1,N/A,");
  CHECK(ownersAt(rows, "peak")["PTA"] == 4);
  CHECK(ownersAt(rows, "20")["PTA"] == 4);
  CHECK(ownersAt(rows, "30") == Owned{{"", 50}, {"CANN", 50}, {"CANN@UNKNOWN", 50}});
  const auto result = run("memory --trace - -f json", kTraceHeader + rows).json();
  CHECK(result["devices"][0]["pools"][0] ==
        nlohmann::json{{"name", "HAL"}, {"peak", 50}, {"peak_timestamp", 10}, {"end", 0}});
  CHECK(result["unmatched_frees"] == 1);
  CHECK(result["repeated_rows"] == 1);
}

TEST_CASE("a dump saved again by a spreadsheet reads the same, or names the damage", "[memory]") {
  const std::string header =
      "\xef\xbb\xbf\"Ptr\",Stack,Attr,Event,Event Type,Timestamp(us),Process Id,Device Id\r\n";
  const std::string good = "256,\"a\r\nb, \"\"c\"\"\",\"{size:7,MID:7}\",MALLOC,HAL,5,1,0\r\n\r\n,,,,,,,\r\n";
  CHECK(run("memory --trace -", header + good).out ==
        run("memory --trace -", kTraceHeader + row("MALLOC", "HAL", 5, 256, "size:7,MID:7")).out);
  CHECK(run("memory --trace -", replacedAll(header + good, "\n", "")).out ==
        run("memory --trace -", header + good).out);
  const std::vector<std::pair<std::string, std::string>> damaged{
      {header + good + "1.2E+13,,,FREE,HAL,6,1,0\r\n",
       "<stdin>:6: the address \"1.2E+13\" is not a whole number: a spreadsheet"},
      {header + good + "256,,\"{si", "<stdin>:6: a quote on this row is never closed"},
      {replacedAll(header, ",", ";"), "<stdin>:1: the header has no column"},
      {"", "the file is empty"}};
  for (const auto& [input, message] : damaged) {
    const auto outcome = run(Exit::Trouble, "memory --trace -", input);
    CHECK_THAT(outcome.err, says(message));
  }
}

}  // namespace
}  // namespace topo::test
