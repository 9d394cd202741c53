// The three properties of the workload, each written by hand for this one table: the file is
// mapped, read once, and only the cells that matter are converted.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

struct Cells {
  const char* at;
  const char* end;

  template <class Number>
  Number take() {
    Number number{};
    at = std::from_chars(at, end, number).ptr + 1;
    return number;
  }
  bool take_truth() {
    at += 2;
    return at[-2] == '1';
  }
  void skip_row() { at = static_cast<const char*>(std::memchr(at, '\n', end - at)) + 1; }
};

// always (p => eventually[0, window] q)
bool responds(Cells cells, long window) {
  long waiting_since = -1;
  while (cells.at < cells.end) {
    const long time = cells.take<long>();
    const bool p = cells.take_truth();
    const bool q = cells.take_truth();
    cells.skip_row();
    if (waiting_since >= 0 && time - waiting_since > window) return false;
    if (p && waiting_since < 0) waiting_since = time;
    if (q) waiting_since = -1;
  }
  return waiting_since < 0;
}

// always (x > 0.5 => always[0, window] y < 0.9)
bool stays_low(Cells cells, long window) {
  long guarded_until = -1;
  while (cells.at < cells.end) {
    const long time = cells.take<long>();
    cells.at += 4;
    const auto x = cells.take<double>();
    const auto y = cells.take<double>();
    cells.skip_row();
    if (x > 0.5) guarded_until = time + window;
    if (time <= guarded_until && !(y < 0.9)) return false;
  }
  return true;
}

}  // namespace

int main(int count, char** words) {
  struct stat status{};
  const int file = count == 4 ? open(words[1], O_RDONLY) : -1;
  if (file < 0 || fstat(file, &status) != 0) return 2;
  const auto* text = static_cast<const char*>(
      mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0));
  Cells cells{text, text + status.st_size};
  cells.skip_row();
  const auto monitor = std::string_view(words[2]) == "responds" ? responds : stays_low;
  const bool holds = monitor(cells, std::strtol(words[3], nullptr, 10));
  std::puts(holds ? "holds" : "fails");
  return holds ? 0 : 1;
}
