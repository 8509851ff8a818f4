#include "support/run.hpp"

#include "support/folder_cases.hpp"

namespace topo::test {
namespace {

TEST_CASE("each host has its own tree, in every release and in an NVLink domain", "[job]") {
  checkCases(
      "log",
      {{"gin-and-rma",
        "log 2.30.7.log --strict",
        Exit::Findings,
        {"n2 differs from the other hosts"},
        {"the hosts' trees"}},
       {"nvlink-domain-tree",
        "log second-tray.log --strict",
        Exit::Findings,
        {"node02 differs", "has 17 NVLinks", "NVLink joins the hosts"},
        {"on node[01-02]"}},
       {"nvlink-domain-tree",
        "log first-tray.log --strict",
        Exit::Findings,
        {"node01 differs"},
        {"node02 differs"}},
       {"nvlink-domain-tree",
        "log second-tray.log -f tree --host node02",
        Exit::Clean,
        {"0000:33:00.0  Gen5 x16  17 NVLinks"}},
       {"nvlink-domains", "log job.log", Exit::Clean, {"2 NVLink domains: node[01,03] and node[02,04]"}}});
}

TEST_CASE("a fleet's NVLink domains are listed", "[job]") {
  checkCases("log", {{"nvlink-domains",
                      "diff trays --strict",
                      Exit::Clean,
                      {"2 NVLink domains\n  tray[1-3]: 3 hosts\n  tray4: 1 host\n"}}});
}

}  // namespace
}  // namespace topo::test
