#include "topo/base/json_input.hpp"

#include "support/run.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

TEST_CASE("JSON that is cut inside a character is not read past its end", "[base]") {
  const std::string text = R"({"a name too long for a small string": ")" + std::string("\xf0");
  CHECK_THROWS_WITH(JsonFile("cut.json", std::string(text)), says("cut.json:1"));
}

}  // namespace
}  // namespace topo::test
