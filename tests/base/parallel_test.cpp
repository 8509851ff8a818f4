#include <numeric>

#include "support/catch.hpp"
#include "topo/base/error.hpp"
#include "topo/base/parallel.hpp"

namespace topo::test {

TEST_CASE("results are taken in order, and a failure stops the work", "[base]") {
  constexpr std::size_t kCount = 5000;
  std::vector<std::size_t> taken;
  const auto take = [&](std::size_t result) { taken.push_back(result); };
  mapInOrder(
      kCount, [](std::size_t index) { return index; }, take);
  std::vector<std::size_t> expected(kCount);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(taken == expected);

  taken.clear();
  const auto failAt700 = [](std::size_t index) { return index == 700 ? throw Error("no") : index; };
  CHECK_THROWS_AS(mapInOrder(kCount, failAt700, take), Error);
  CHECK(taken.size() <= 700);
}

}  // namespace topo::test
