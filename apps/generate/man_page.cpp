#include <fmt/format.h>

#include "generators.hpp"

namespace topo {
namespace {

std::string roff(std::string_view text) {
  std::string out;
  for (const char c : text)
    out += c == '-'                             ? "\\-"
           : c == '\''                          ? "\\(aq"
           : c == '^'                           ? "\\(ha"
           : c == ',' && out.starts_with("\\-") ? ", "
                                                : std::string(1, c);
  return out;
}

}  // namespace

std::string manPage(const std::vector<Command>& commands) {
  auto out = fmt::format(
      ".\\\" Made by share/dev/regenerate.\n.TH TOPO 1 \"\" \"topo {}\"\n.SH NAME\ntopo \\- {}\n"
      ".SH SYNOPSIS\n.B topo\n.I command\n.RI [ options ]\n.RI [ operands ]\n.br\n.B topo\n.BR \\-\\-help \" "
      "| \" \\-\\-version\n"
      ".SH DESCRIPTION\nResults go to standard output and remarks to standard error. Options may follow "
      "operands.\n.SH COMMANDS\n",
      TOPO_VERSION, kProgramSummary);
  for (const auto& command : commands) {
    out += fmt::format(".SS {}\n{}.\n", roff(command.name), roff(command.summary));
    for (const auto& option : command.options) {
      out += fmt::format(".TP\n\\f{}{}\\fR{}\n{}.\n", option.isOperand() ? 'I' : 'B', roff(option.flags),
                         option.value.empty() ? "" : " \\fI" + option.value + "\\fR", roff(option.help));
    }
    out += ".PP\nExamples:\n";
    for (const auto& example : command.examples)
      out += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(example.command), roff(example.purpose));
  }
  return out +
         ".SH EXIT STATUS\n.TP\n0\nNothing is wrong.\n.TP\n1\nThere are error findings or differences; under "
         "\\-\\-strict, warnings too.\n"
         ".TP\n2\nThe work could not be done: misuse, an unreadable file, a limit or a failed write.\n"
         ".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nTurns colour off on a terminal.\n"
         ".TP\n.BR ROCM_PATH \", \" ASCEND_HOME_PATH\nWhere to look for vendor libraries that are not on the "
         "loader's path.\n"
         ".TP\n.BR NCCL_TOPO_FILE \", \" NCCL_GRAPH_FILE \", \" NCCL_CONF_FILE\nRead by \\fBcheck\\fR, as "
         "the libraries read them.\n"
         ".SH SEE ALSO\nThe manual in /usr/share/doc/topo.\n";
}

}  // namespace topo
