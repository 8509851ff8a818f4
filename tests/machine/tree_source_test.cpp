#include <sys/resource.h>
#include <unistd.h>

#include "support/run.hpp"
#include "topo/machine/machine.hpp"
#include "topo/machine/source/tree_source.hpp"

namespace topo::test {
namespace {

TEST_CASE("no link leads out of a tree", "[machine]") {
  const Scratch scratch;
  scratch.write("secret", "outside");
  scratch.write("tree/secret", "inside");
  scratch.link("tree/sys/up", "../../../secret");
  scratch.link("tree/sys/absolute", scratch.path("secret"));
  scratch.link("tree/sys/rooted", "/secret");
  scratch.link("tree/sys/directory", "../..");
  const auto machine = Machine::at(scratch.path("tree"));
  for (const char* path : {"/sys/up", "/sys/rooted", "/sys/directory/secret", "/../secret"})
    CHECK(machine.value(path) == "inside");
  CHECK_FALSE(machine.value("/sys/absolute"));
  CHECK(machine.list("/sys/directory") == std::vector<std::string>{"secret", "sys"});
}

TEST_CASE("a loop or a FIFO in a tree ends in a message", "[machine]") {
  FakeMachine machine;
  machine.addNode();
  machine.link("proc/cpuinfo", "cpuinfo");
  CHECK_THAT(run(Exit::Trouble, "detect --sysroot " + machine.root()).err,
             says("proc/cpuinfo: symbolic links form a loop"));
  const auto outcome =
      shell(Exit::Trouble, "rm proc/cpuinfo; mkfifo proc/cpuinfo; topo detect --sysroot .", machine.root());
  CHECK_THAT(outcome.err, says("proc/cpuinfo: a FIFO"));
  CHECK_THAT(run(Exit::Trouble, "detect --sysroot " + machine.path("proc")).err, says("holds no sys/"));
}

TEST_CASE("reading a tree leaves descriptors for the rest of the program", "[machine]") {
  const Scratch scratch;
  scratch.write("sys/value", "1");
  rlimit usual{};
  REQUIRE(getrlimit(RLIMIT_NOFILE, &usual) == 0);
  const auto firstFree = static_cast<rlim_t>(Descriptor(dup(STDERR_FILENO)).get());
  const rlimit tight{firstFree * 2 + 8, usual.rlim_max};
  REQUIRE(setrlimit(RLIMIT_NOFILE, &tight) == 0);
  TreeSource underLimit(scratch.path(""));
  int timesStarved = 0;
  for (int reading = 0; reading < 100; ++reading) {
    const bool wasRead = underLimit.ask(Topic::File, "/sys/value") == "1";
    const Descriptor first(dup(STDERR_FILENO));
    const Descriptor second(dup(STDERR_FILENO));
    if (!wasRead || !first || !second) ++timesStarved;
  }
  REQUIRE(setrlimit(RLIMIT_NOFILE, &usual) == 0);
  CHECK(timesStarved == 0);
}

}  // namespace
}  // namespace topo::test
