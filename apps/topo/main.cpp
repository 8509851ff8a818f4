#include <csignal>
#include <new>

#include "cli.hpp"
#include "console.hpp"

int main(int argc, char** argv) {
  // A closed pipe ends the program quietly, even if the parent ignored the signal; a file-size limit is
  // a failed write like any other.
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return static_cast<int>(topo::runCommandLine(argc, argv));
  } catch (const std::bad_alloc&) {
    topo::printError("out of memory");
  } catch (const std::exception& error) {
    topo::printError(error.what());
  }
  return static_cast<int>(topo::ExitStatus::Trouble);
}
