#include "topo/guest/device_map.hpp"
#include "support/catch.hpp"

namespace topo::test {
namespace {

TEST_CASE("a map may be written as people write them", "[guest]") {
  for (const char* text :
       {"0000:13:00.0 0000:00:05.0", "\xef\xbb\xbf# mine\r\n\r\nhost, guest\r\n13:00.0, 00:05.0  # GPU 0\r\n",
        "\"0000:13:00.0\";\"0000:00:05.0\";GPU\n", "guest\thost\n0000:00:05.0\t00000000:13:00.0\n",
        "0000:13:00.0 -> 0000:00:05.0\r"}) {
    const auto map = parseDeviceMap("m", text);
    REQUIRE(map.size() == 1);
    CHECK(map[0].host.str() + ' ' + map[0].guest.str() == "0000:13:00.0 0000:00:05.0");
  }
  CHECK_THROWS_WITH(parseDeviceMap("m", "13:00.0 00:05.0\n\n14:00.0\n"), says("m:3: expected two bus ids"));
  CHECK_THROWS_WITH(parseDeviceMap("m", "0000:13:00 0000:00:05\n"),
                    says("m:1: \"0000:13:00\" is not a bus id"));
  CHECK_THROWS_WITH(parseDeviceMap("m", "13:00.0 00:05.0\n14:00.0 00:05.0"),
                    says("m:2: the guest's 0000:00:05.0 is paired twice"));
}

}  // namespace
}  // namespace topo::test
