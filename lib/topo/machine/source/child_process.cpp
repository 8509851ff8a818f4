#include "topo/machine/source/child_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include <utility>
#include "topo/base/error.hpp"
#include "topo/base/file.hpp"
#include "topo/base/file_writer.hpp"
#include "topo/base/text.hpp"

namespace topo {
namespace {

using Clock = std::chrono::steady_clock;

/// Ends an answer. The end of the pipe cannot: a helper that the library forked may keep it open.
constexpr char kEndOfAnswer = '\0';

[[noreturn]] void beChild(const std::function<std::string()>& work, int pipe) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit noCore{0, 0};
  setrlimit(RLIMIT_CORE, &noCore);
  const int nowhere = open("/dev/null", O_RDWR);
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (dup2(nowhere, standard) < 0) close(standard);
  }
  writeAll(pipe, work() + kEndOfAnswer, "pipe");
  _exit(0);
}

/// What the child wrote before it finished, died or ran out of time.
struct Written {
  std::string bytes;
  bool isLate = false;
};

Written readUntil(int pipe, Clock::time_point deadline) {
  std::string bytes;
  std::array<char, 16384> buffer{};
  while (!bytes.ends_with(kEndOfAnswer)) {
    pollfd readable{pipe, POLLIN, 0};
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    const int ready = poll(&readable, 1, std::max(0, static_cast<int>(left.count())));
    if (ready == 0) return {bytes, true};
    if (ready < 0) continue;
    // A child whose answer has filled the pipe was done in time, however late it is read.
    if (bytes.empty()) deadline = std::max(deadline, Clock::now() + std::chrono::seconds(1));
    const auto got = read(pipe, buffer.data(), buffer.size());
    if (got <= 0) break;
    bytes.append(buffer.data(), static_cast<std::size_t>(got));
  }
  return {bytes};
}

/// A child stuck inside a driver outlives SIGKILL, so the wait for it is bounded.
int reap(pid_t child) {
  kill(child, SIGKILL);
  int status = 0;
  const auto deadline = Clock::now() + std::chrono::seconds(1);
  while (waitpid(child, &status, WNOHANG) == 0 && Clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  return status;
}

}  // namespace

ChildProcess::ChildProcess(const std::function<std::string()>& work, std::chrono::milliseconds timeout)
    : timeout_(timeout), deadline_(Clock::now() + timeout) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    failureToStart_ = lastSystemError();
    return;
  }
  pipe_.emplace(ends[0]);
  const Descriptor writing(ends[1]);
  child_ = fork();
  if (child_ == 0) beChild(work, writing.get());
  if (child_ < 0) failureToStart_ = lastSystemError();
}

ChildProcess::~ChildProcess() {
  if (child_ > 0) reap(child_);
}

ChildOutcome ChildProcess::finish() {
  if (child_ < 0) return {.failure = "could not be started: " + failureToStart_};
  auto [answer, late] = readUntil(pipe_->get(), deadline_);
  const int status = reap(std::exchange(child_, -1));
  if (answer.ends_with(kEndOfAnswer)) {
    answer.pop_back();
    return {.answer = std::move(answer)};
  }
  if (late) {
    return {.failure = fmt::format("did not answer within {} s (see --probe-timeout)",
                                   formatNumber(std::chrono::duration<double>(timeout_).count()))};
  }
  if (WIFSIGNALED(status)) return {.failure = fmt::format("crashed ({})", strsignal(WTERMSIG(status)))};
  return {.failure = fmt::format("ended its process with status {}", WEXITSTATUS(status))};
}

}  // namespace topo
