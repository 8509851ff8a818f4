#pragma once

// Stand-ins for the vendors' libraries, describing the four devices of FakeMachine::addNode. The variable
// STAND_IN, as `LIBRARY:MODE`, makes one behave otherwise. Each knows hang, crash, exit, print and fail.

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>

#define STAND_IN_CALL extern "C" __attribute__((visibility("default")))

namespace topo::test {

inline constexpr int kStandInDevices = 4;

/// The libraries list the devices backwards, so that joining them by index would show.
constexpr int busOfIndex(int index) {
  return 0x13 + 0x10 * (kStandInDevices - 1 - index);
}

inline bool inMode(const std::string& mode) {
  const char* value = std::getenv("STAND_IN");
  return value != nullptr && mode == value;
}

/// Returns whether the library's start should fail.
inline bool misbehave(const std::string& library) {
  while (inMode(library + ":hang")) pause();
  if (inMode(library + ":crash")) {
    std::signal(SIGSEGV, SIG_DFL);
    std::raise(SIGSEGV);
  }
  // Each of two libraries goes on only once the other has started.
  if (inMode("all:meet")) {
    std::fclose(std::fopen((library + ".started").c_str(), "w"));
    while (access("amd-smi.started", F_OK) != 0 || access("hip.started", F_OK) != 0) usleep(1000);
  }
  if (inMode(library + ":exit")) _exit(3);
  if (inMode(library + ":print")) {
    std::puts("BANNER on stdout");
    std::fputs("BANNER on stderr\n", stderr);
    std::fflush(nullptr);
  }
  return inMode(library + ":fail");
}

}  // namespace topo::test
