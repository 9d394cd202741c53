// A sweep that is stopped and resumed, or shared among processes, writes the same bytes.
#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>

#include "support/leadsto.hpp"
#include "support/process.hpp"

using namespace ensue::testing;

namespace {

/// Some of its runs fail the property, and some end in an error.
class Sweeping {
 public:
  Lines command(const std::string& output, const Lines& more = {}) const {
    Lines words{"sweep", model, "--vary", "k=1:1:60", "--seeds", "5", "-o", folder / output};
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  std::function<void()> output_to(const std::string& name) const {
    return [path = folder / name] { dup2(creat(path.c_str(), 0666), STDOUT_FILENO); };
  }

  ScratchFolder folder;
  std::string model = folder.write("m.ens", R"(
    param k = 1
    param gain = 1.0
    time from 0 to 50
    define x = prev(x, 0) + gain * normal(0, 1) / (k - 7)
    measure top = highest(x)
    property small: always x < 1)");
  Reply whole = run_ensue(command("whole.csv"));
  std::string rows = folder.read("whole.csv");
};

// Messages go through shared memory, and the launcher's own through loopback. Its survey of the
// hardware would otherwise knock at the ports of X displays.
Lines two_ranks(const ScratchFolder& folder) {
  Lines words = split(
      "env HWLOC_COMPONENTS=-gl mpirun -n 2 --host localhost:2 --allow-run-as-root "
      "--oversubscribe --bind-to none --mca plm isolated --mca pml ob1 --mca btl self,vader "
      "--mca btl_vader_single_copy_mechanism none --mca oob_tcp_if_include lo "
      "--mca odls_base_sigkill_timeout 0 --mca "
      "orte_tmpdir_base",
      ' ');
  words.insert(words.begin() + 1, "LD_PRELOAD=" ENSUE_LOOPBACK);
  words.push_back(folder / "");
  return words;
}

}  // namespace

TEST_CASE_FIXTURE(Sweeping, "sweep: --resume completes a file that was cut anywhere") {
  for (const std::size_t size : {std::size_t{0}, std::size_t{5}, rows.find('\n') + 1,
                                 rows.find("infinite"), rows.size() - 1, rows.size()}) {
    folder.write("cut.csv", rows.substr(0, size));
    CHECK(run_ensue(command("cut.csv", {"--resume"})).out == whole.out);
    CHECK(folder.read("cut.csv") == rows);
  }
  CHECK(run_ensue(command("new.csv", {"--resume"})).out == whole.out);
  CHECK(folder.names() == Lines{"cut.csv", "m.ens", "new.csv", "whole.csv"});
}

TEST_CASE_FIXTURE(Sweeping, "sweep: --resume leaves the rows of another sweep alone") {
  const std::string half = rows.substr(0, rows.size() / 2);
  for (const Lines& change : {Lines{"--set", "gain=2"}, Lines{"--seed", "1"}, Lines{"--end", "3"},
                              Lines{"--record", "x"}, Lines{"--seeds", "1"}}) {
    folder.write("cut.csv", half);
    const Reply reply = run_ensue(command("cut.csv", {"--resume", change[0], change[1]}));
    CHECK(reply.err.find("cannot resume") != std::string::npos);
    CHECK(folder.read("cut.csv") == half);
  }
}

TEST_CASE_FIXTURE(Sweeping, "sweep: a full disk keeps the rows, and a note of whose they are") {
  const Reply reply = Process(command("cut.csv"), [] {
                        const rlimit room{2000, 2000};
                        setrlimit(RLIMIT_FSIZE, &room);
                      }).wait();
  CHECK(reply.status == 2);
  CHECK(reply.err.ends_with("cut.csv: File too large\n"));
  CHECK(folder.read("cut.csv") == rows.substr(0, 2000));

  const std::string text = folder.read("m.ens");
  folder.write("m.ens", text + " | k > 59");
  CHECK(run_ensue(command("cut.csv", {"--resume"})).err.find("begun with another model") !=
        std::string::npos);
  folder.write("m.ens", text);
  CHECK(run_ensue(command("cut.csv", {"--resume"})).out == whole.out);
  CHECK(folder.read("cut.csv") == rows);
}

TEST_CASE_FIXTURE(Sweeping, "sweep: what a file held is kept until the sweep is complete") {
  namespace fs = std::filesystem;
  const fs::perms mode = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder.write("old.csv", "precious"), mode);
  fs::create_symlink("old.csv", folder / "link.csv");
  for (int attempt = 0; attempt < 2; ++attempt) {
    const Reply reply = Process(command("link.csv"), [] {
                          const rlimit room{2000, 2000};
                          setrlimit(RLIMIT_FSIZE, &room);
                        }).wait();
    CHECK(reply.status == 2);
    CHECK(folder.read("old.csv.earlier") == "precious");
  }
  CHECK(run_ensue(command("link.csv", {"--resume"})).status == 0);
  CHECK(folder.read("old.csv") == rows);
  CHECK(fs::status(folder / "old.csv").permissions() == mode);
  CHECK(folder.names() == Lines{"link.csv", "m.ens", "old.csv", "whole.csv"});
}

TEST_CASE("sweep: Ctrl-C and a kill keep the finished rows") {
  for (const int signal : {SIGINT, SIGKILL}) {
    const ScratchFolder folder;
    const std::string model = folder.write(
        "m.ens",
        "param k = 1\ntime from 0 to 2000\ndefine x = uniform(0, k)\nmeasure m = x @ last");
    const auto command = [&](const std::string& range, const std::string& output) {
      return Lines{"sweep", model, "--vary", range, "--threads", "2", "-o", output};
    };
    Lines endless = command("k=1:1:1e11", folder.write("t.csv", ""));
    endless.emplace_back("--resume");
    // The second attempt goes on from the first.
    std::size_t size = 0;
    for (int attempt = 0; attempt < 2; ++attempt) {
      const Process process(endless);
      const auto has_grown = [&] {
        return std::filesystem::file_size(folder / "t.csv") > size + 200;
      };
      for (int i = 0; i < 30'000 && !has_grown(); ++i) usleep(1000);
      CHECK(Process(endless).wait().err.find("another sweep is writing it") != std::string::npos);
      process.send(signal);
      REQUIRE(process.wait().status == 128 + signal);
      size = std::filesystem::file_size(folder / "t.csv");
    }
    CHECK(folder.names() == Lines{"m.ens", "t.csv", "t.csv.unfinished"});
    const std::string kept = folder.read("t.csv");
    const std::string range = "k=1:1:" + std::to_string(std::ranges::count(kept, '\n'));
    CHECK(run_ensue(command(range, "-")).out.starts_with(kept));
  }
}

TEST_CASE_FIXTURE(Sweeping, "sweep: two MPI ranks write the same bytes, and resume") {
  folder.write("cut.csv", rows.substr(0, 300));
  const Reply reply =
      Process(command("cut.csv", {"--resume"}), output_to("said"), two_ranks(folder)).wait();
  INFO(reply.err);
  CHECK(reply.status == 0);
  CHECK(folder.read("cut.csv") == rows);
  CHECK(folder.read("said") == whole.out);
}

TEST_CASE_FIXTURE(Sweeping, "sweep: under MPI, a refusal is made once and ends all ranks") {
  const Reply reply =
      Process(command("t.csv", {"--vary", "gian=1,2"}), [] {}, two_ranks(folder)).wait();
  CHECK(reply.status == 2);
  CHECK(reply.err.find("did you mean `gain`?") != std::string::npos);
  CHECK(reply.err.find("did you mean") == reply.err.rfind("did you mean"));
}

TEST_CASE_FIXTURE(Sweeping, "sweep: MPI is not loaded without a launcher") {
  CHECK(whole.status == 0);
  for (std::ifstream maps("/proc/self/maps"); std::getline(maps, rows);) {
    REQUIRE(rows.find("libmpi") == std::string::npos);
  }
}
