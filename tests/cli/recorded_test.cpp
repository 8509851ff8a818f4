#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "support/inventories.hpp"
#include "support/run.hpp"
#include "topo/base/text.hpp"

namespace topo::test {
namespace {

using Row = nlohmann::json;

std::vector<Row> rowsOf(const std::string& set) {
  const auto text = sourceFile("tests/cases/recorded/" + set + ".jsonl");
  std::vector<Row> rows;
  for (const auto line : split(text, "\n")) rows.push_back(Row::parse(line));
  REQUIRE_FALSE(rows.empty());
  return rows;
}

std::string releaseOption(const Row& row) {
  if (row.contains("release")) return " --for " + row["release"].get<std::string>();
  return row["library"] == "nccl" ? " --for nccl-2.30.7" : " --for rccl-2.21.5";
}

std::string settingsOf(const Row& row) {
  std::string arguments;
  for (const auto& [name, value] : row["env"].items())
    arguments += fmt::format(" --env {}={}", name, value.get<std::string>());
  return arguments;
}

void checkPathTable(const std::string& table, const Row& paths) {
  for (const auto& path : paths) {
    const auto start = fmt::format("\n{}\t{}\t{}\t", path[0].get<std::string>(), path[1].get<std::string>(),
                                   path[2].get<std::string>());
    REQUIRE_THAT(table, says(start));
    const auto bandwidth = leadingNumber(std::string_view(table).substr(table.find(start) + start.size()));
    CHECK(std::abs(bandwidth.value_or(-1) - path[3].get<double>()) < 0.005 * (1 + path[3].get<double>()));
  }
}

bool isFatalVerdict(const Row& verdict) {
  return verdict == "rejected" || verdict == "crashes";
}

/// The verdict on one file. The status says whether there are errors, which the recording does not.
Row verdictOf(const Scratch& folder, const std::string& arguments) {
  return shell("topo " + arguments + " -f json || (($? == 1))", folder.root()).json()["files"][0]["verdict"];
}

/// Each attribute as `element's path/name=value`, less those that stand for unknown.
void addStatements(pugi::xml_node element, const std::string& above, std::set<std::string>& statements) {
  auto path = above + '/' + element.name();
  for (const char* identity : {"busid", "name", "target"}) path += element.attribute(identity).value();
  for (const auto attribute : element.attributes()) {
    const std::string value = attribute.value();
    if (!value.empty() && value != "-1" && value != "0")
      statements.insert(fmt::format("{}/{}={}", path, attribute.name(), value));
  }
  for (const auto child : element.children()) addStatements(child, path, statements);
}

std::set<std::string> statementsIn(const std::string& xml) {
  const auto document = documentIn(xml);
  std::set<std::string> statements;
  for (const auto cpu : document.root().children()) addStatements(cpu, "", statements);
  return statements;
}

TEST_CASE("paths are those that the libraries computed", "[cli]") {
  for (const auto& row : rowsOf("paths")) {
    INFO(row["name"]);
    checkPathTable(run("dump - -f paths" + releaseOption(row), row["xml"].get<std::string>()).out,
                   row["paths"]);
  }
}

TEST_CASE("paths after policy are those that the libraries computed", "[cli]") {
  for (const auto& row : rowsOf("policy")) {
    INFO(row["name"]);
    const auto arguments = "dump - -f paths --policy" + releaseOption(row) + settingsOf(row);
    checkPathTable(run(arguments, row["xml"].get<std::string>()).out, row["policy"]);
  }
}

TEST_CASE("an edited file is fatal exactly where it stopped the library", "[cli]") {
  const Scratch folder;
  for (const auto& row : rowsOf("edits")) {
    INFO(row["name"] << row["edit"]);
    folder.write("f.xml", row["xml"].get<std::string>());
    CHECK(isFatalVerdict(verdictOf(folder, "validate f.xml --complete" + releaseOption(row))) ==
          isFatalVerdict(row["verdict"]));
  }
}

TEST_CASE("graphs that the libraries searched for have no error or warning", "[cli]") {
  const Scratch folder;
  for (const auto& row : rowsOf("graphs")) {
    const auto topology = folder.write("f.xml", row["xml"].get<std::string>());
    CHECK_THAT(
        run("graph-load - --topology " + topology + releaseOption(row), row["graph"].get<std::string>()).out,
        says(": loads in") && !says("warning"));
  }
}

TEST_CASE("plans are those that the libraries searched", "[cli]") {
  for (const auto& row : rowsOf(GENERATE("plans", "plans-by-release"))) {
    INFO(row["name"]);
    auto plan = run(fmt::format("plan - -f json --nodes {}{}{}", row["nodes"].get<int>(), settingsOf(row),
                                releaseOption(row)),
                    row["xml"].get<std::string>())
                    .json();
    REQUIRE(plan["graphs"].size() == row["graphs"].size());
    for (std::size_t i = 0; i < row["graphs"].size(); ++i) {
      auto& graph = plan["graphs"][i];
      std::sort(graph["nets"].begin(), graph["nets"].end());
      for (const auto& [key, value] : row["graphs"][i].items()) {
        INFO(key << ": " << graph[key] << " for " << value);
        CHECK((value.is_number() ? std::abs(graph[key].get<double>() - value.get<double>()) < 0.01
                                 : graph[key] == value));
      }
    }
    if (!row["bus_bandwidth"].is_null())
      CHECK(std::abs(plan["bus_bandwidth"].get<double>() - row["bus_bandwidth"].get<double>()) < 0.01);
  }
}

TEST_CASE("each algorithm and protocol costs what the library's table says", "[cli]") {
  for (const auto& row : rowsOf("costs")) {
    const double ranks = row["ranks"].get<double>();
    for (const auto& cell : row["table"]) {
      INFO(row["name"] << cell);
      const auto plan =
          run(fmt::format(
                  "plan - -f json --sizes --nodes {} --domain {} --env NCCL_ALGO={} --env NCCL_PROTO={}{}{}",
                  row["nodes"].get<int>(), row["domain"].get<int>(), cell[0].get<std::string>(),
                  cell[1].get<std::string>(), settingsOf(row), releaseOption(row)),
              row["xml"].get<std::string>())
              .json();
      CHECK(plan["sizes"][0]["time"].get<double>() == Approx(cell[2].get<double>()).margin(0.06));
      CHECK(plan["all_reduce"].get<double>() * ranks / (2 * (ranks - 1)) ==
            Approx(cell[3].get<double>()).margin(0.06));
    }
  }
}

TEST_CASE("the graph file of each recorded node's plan fits that node", "[cli]") {
  const Scratch folder;
  for (const auto& row : rowsOf("plans")) {
    INFO(row["name"]);
    folder.write("f.xml", row["xml"].get<std::string>());
    CHECK_THAT(
        shell(fmt::format(
                  "topo plan f.xml -f xml --nodes {0}{1} | topo graph-load - --strict --topology f.xml{1}",
                  row["nodes"].get<int>(), settingsOf(row) + releaseOption(row)),
              folder.root())
            .out,
        says(": loads in"));
  }
}

TEST_CASE("detection writes all that RCCL detected on the same tree", "[cli]") {
  for (const auto& row : rowsOf("machines")) {
    const FakeMachine machine;
    for (const auto& [path, contents] : row["files"].items())
      machine.write(path, contents.get<std::string>());
    for (const auto& [path, target] : row["links"].items()) machine.link(path, target.get<std::string>());
    const auto written = statementsIn(detect(machine, "--pinned " + releaseOption(row)).out);
    for (const auto& statement : statementsIn(row["detected"].get<std::string>())) {
      INFO(row["name"] << statement);
      CHECK(written.contains(statement));
    }
  }
}

}  // namespace
}  // namespace topo::test
