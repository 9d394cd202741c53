// The only place that knows of the real terminal.
#include <sys/ioctl.h>
#include <unistd.h>

#include <charconv>
#include <cstdlib>

#include "cli/command.hpp"

namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

ensue::cli::Stream stream_on(ensue::Output& output, int descriptor) {
  ensue::cli::Stream stream{output};
  stream.is_terminal = isatty(descriptor) != 0 && environment("TERM") != "dumb";
  stream.colour = stream.is_terminal && environment("NO_COLOR").empty();
  if (winsize size{}; ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    stream.width = size.ws_col;
  }
  const std::string_view columns = environment("COLUMNS");
  std::from_chars(columns.data(), columns.data() + columns.size(), stream.width);
  return stream;
}

}  // namespace

int main(int argc, char** argv) try {
  ensue::OutputFiles::handle_signals();
  ensue::DescriptorOutput out(STDOUT_FILENO, "to standard output");
  ensue::DescriptorOutput err(STDERR_FILENO, "to standard error");
  ensue::cli::Session session{stream_on(out, STDOUT_FILENO), stream_on(err, STDERR_FILENO)};
  return static_cast<int>(ensue::cli::run_program({argv + 1, argv + argc}, session));
} catch (...) {
  // Not even the message could be written.
  return static_cast<int>(ensue::cli::Status::bad_input);
}
