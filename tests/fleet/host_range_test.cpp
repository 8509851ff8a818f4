#include "topo/fleet/host_range.hpp"
#include "support/catch.hpp"

namespace topo::test {
namespace {

TEST_CASE("host ranges fold and expand", "[fleet]") {
  CHECK(foldHosts({"gpu115", "gpu007", "gpu113", "gpu114", "login"}) == "gpu[007,113-115],login");
  CHECK(foldHosts({"n9", "n10", "r1n1", "r1n2", "r2n1", "r2n2"}) == "n[9-10],r[1-2]n[1-2]");
  CHECK(expandHosts("a[08-10],b[1-5/4]c") == std::vector<std::string>{"a08", "a09", "a10", "b1c", "b5c"});
  for (const char* bad : {"@compute", "a[1", "a]", "a[3-1]", "a[]", "a[1-9999999]", "[1-1001][1-1001]"})
    CHECK_THROWS(expandHosts(bad));
}

TEST_CASE("a range ends with its last bracket", "[fleet]") {
  CHECK(foldHosts({"gpu1-ib", "gpu2-ib"}) == "gpu1-ib,gpu2-ib");
  CHECK(foldHosts({"gpu1-ib", "gpu2-ib"}, 1) == "gpu[1-2]-ib");
  const std::vector<std::string> serials{"n710666633333133", "n810666633333133"};
  CHECK(expandHosts(foldHosts(serials)) == serials);
  CHECK(foldHosts({"r1n1", "r2n1"}) == "r[1-2]n[1]");
  CHECK(foldHosts({"r1n1", "r1n2"}) == "r1n[1-2]");
}

}  // namespace
}  // namespace topo::test
