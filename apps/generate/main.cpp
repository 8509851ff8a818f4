#include "console.hpp"
#include "generators.hpp"
#include "topo/base/file_writer.hpp"

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw topo::Error("usage: topo_generate SHARE_DIRECTORY");
    const std::string share = argv[1];
    const auto commands = topo::allCommands();
    topo::writeFile(share + "/man/topo.1", topo::manPage(commands));
    topo::writeFile(share + "/completions/topo.bash", topo::bashCompletion(commands));
    topo::writeFile(share + "/completions/_topo", topo::zshCompletion(commands));
    topo::writeFile(share + "/schema/topo.xsd", topo::xmlSchema());
    return 0;
  } catch (const std::exception& error) {
    topo::printError(error.what());
    return 2;
  }
}
