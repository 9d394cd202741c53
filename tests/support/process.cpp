#include "support/process.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>

namespace ensue::testing {

Process::Process(const std::vector<std::string>& arguments, const std::function<void()>& set_up,
                 std::vector<std::string> launcher) {
  launcher.emplace_back(ENSUE_PROGRAM);
  launcher.insert(launcher.end(), arguments.begin(), arguments.end());
  std::vector<char*> words(launcher.size() + 1);
  for (std::size_t i = 0; i < launcher.size(); ++i) words[i] = launcher[i].data();
  std::array<int, 2> ends{};
  id_ = pipe(ends.data()) == 0 ? fork() : -1;
  if (id_ < 0) throw std::runtime_error("cannot start " + launcher.front());
  if (id_ == 0) {
    dup2(ends[1], STDERR_FILENO);
    alarm(60);
    set_up();
    execvp(words[0], words.data());
    _exit(127);
  }
  close(ends[1]);
  errors_ = ends[0];
}

void Process::send(int signal) const { kill(id_, signal); }

Reply Process::wait() const {
  std::string text;
  for (char c = 0; read(errors_, &c, 1) == 1;) text += c;
  close(errors_);
  int status = 0;
  waitpid(id_, &status, 0);
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), "", text};
}

}  // namespace ensue::testing
