#include <fmt/format.h>

#include <set>

#include "support/run.hpp"
#include "support/scratch.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

TEST_CASE("a host that differs only in a GUID which the file states is not taken for its like",
          "[validate]") {
  const Scratch folder;
  auto node = run("dump " + kExampleFolder + "node.json -f inventory").json();
  for (int host = 1; host <= 4; ++host) {
    for (std::size_t nic = 0; nic < 4; ++nic)
      node["nics"][nic]["ports"][0].update(
          {{"guid", fmt::format("0x{}{}", host, nic)}, {"megabits", nic == 1 ? 200000 : 400000}});
    folder.write(fmt::format("hosts/n{}.json", host), node.dump());
  }
  // On n3, mlx5_0 then seems to be a faster port of mlx5_1's adapter.
  folder.write("file.xml",
               replaced(run("dump " + folder.path("hosts/n1.json")).out, "guid=\"0x10\"", "guid=\"0x31\""));
  shell("sed -i -E 's/ guid=\"0x1[1-3]\"//' file.xml", folder.root());
  const auto report = shell("topo validate file.xml --against hosts -f json", folder.root()).json();
  std::set<std::string> withUnusedPort;
  for (const auto& file : report["files"]) {
    if (rulesIn(file).find("port-unused") != std::string::npos) withUnusedPort = file["hosts"];
  }
  CHECK(withUnusedPort == std::set<std::string>{"n3"});
}

}  // namespace
}  // namespace topo::test
