// The library waits by spinning. Many ranks share few cores here, so these make it nap instead.

#include <poll.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace {

constexpr useconds_t kNap = 300;

template <class Result>
Result nappingIfNotReady(Result result) {
  if (result < 0 && errno == EAGAIN) {
    usleep(kNap);
    errno = EAGAIN;
  }
  return result;
}

}  // namespace

extern "C" {

int poll(pollfd* watched, nfds_t count, int milliseconds) {
  const timespec limit{milliseconds / 1000, std::max(milliseconds % 1000, 1) * 1000000L};
  return ppoll(watched, count, milliseconds < 0 ? nullptr : &limit, nullptr);
}

ssize_t recv(int socket, void* data, size_t size, int flags) {
  return nappingIfNotReady(recvfrom(socket, data, size, flags, nullptr, nullptr));
}

ssize_t recvmsg(int socket, msghdr* message, int flags) {
  return nappingIfNotReady(syscall(SYS_recvmsg, socket, message, flags));
}

int accept(int socket, sockaddr* peer, socklen_t* size) {
  return nappingIfNotReady(accept4(socket, peer, size, 0));
}

int sched_yield() noexcept {
  return usleep(kNap);
}
}
