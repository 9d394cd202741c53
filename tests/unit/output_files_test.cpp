// A file is written whole or not at all, and never over an input.
#include <doctest/doctest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "support/process.hpp"

using namespace ensue::testing;

namespace {

namespace fs = std::filesystem;
using FileNames = std::vector<std::string>;

const std::string endless_model = "time from 0 to 1000000000000\ndefine x = time / 7";

}  // namespace

TEST_CASE("outputs: an error in the model leaves the old file, and makes no new one") {
  const ScratchFolder folder;
  const std::string old = folder.write("old.csv", "kept");
  const Reply reply = run_ensue({"run", "m.ens", "-o", old, "-o", folder / "new.json"},
                                {{"m.ens", "time from 0 to 20000\ndefine x = 1 / (15000 - time)"}});
  CHECK(reply.status == 2);
  CHECK(reply.err.find("15000") != std::string::npos);
  CHECK(folder.names() == FileNames{"old.csv"});
  CHECK(folder.read("old.csv") == "kept");
}

TEST_CASE("outputs: never over an input, under any name") {
  const ScratchFolder folder;
  folder.write("part.csv", "state a");
  const std::string model = folder.write("m.ens", "include \"part.csv\"");
  fs::create_symlink(model, folder / "link.csv");
  fs::create_hard_link(model, folder / "twin.csv");
  for (const std::string& output :
       {folder / "./part.csv", folder / "link.csv", folder / "twin.csv"}) {
    CHECK(
        run_ensue({"run", model, "-o", output}).err ==
        "ensue: error: cannot write " + output +
            ": it is an input of this command\n      = help: choose another name for the output\n");
  }
  CHECK(folder.read("part.csv") == "state a");
}

TEST_CASE("outputs: a place that cannot be written is refused before the run") {
  const ScratchFolder folder;
  const auto refusal = [&](const std::string& name) {
    return run_ensue({"run", "m.ens", "-o", folder / "a.csv", "-o", folder / name},
                     {{"m.ens", endless_model}})
        .err;
  };
  fs::create_directory(folder / "folder.csv");
  CHECK(refusal("no/b.csv").ends_with("no/b.csv: No such file or directory\n"));
  CHECK(refusal("folder.csv").ends_with("folder.csv: Is a directory\n"));
  CHECK(refusal("./a.csv").ends_with("a.csv is named as an output twice\n"));
  CHECK(folder.names() == FileNames{"folder.csv"});
}

TEST_CASE("outputs: a replaced file keeps its permissions, and a link stays a link") {
  const ScratchFolder folder;
  const auto mode = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder.write("real.csv", "old"), mode);
  fs::create_symlink("real.csv", folder / "link.csv");
  run_ensue({"run", "m.ens", "--end", "1", "-o", folder / "link.csv"}, {{"m.ens", endless_model}});
  CHECK(folder.read("real.csv") == "time,x\n0,0\n");
  CHECK(fs::is_symlink(folder / "link.csv"));
  CHECK(fs::status(folder / "real.csv").permissions() == mode);
}

TEST_CASE("outputs: Ctrl-C and SIGTERM leave no half-written file") {
  for (const int signal : {SIGINT, SIGTERM}) {
    const ScratchFolder folder;
    const std::string model = folder.write("m.ens", endless_model);
    const Process process(
        {"run", model, "-o", folder.write("old.csv", "kept"), "-o", folder / "new.json"});
    // The drafts are hidden files, so they sort first.
    const auto is_writing = [&] {
      const FileNames names = folder.names();
      return names.size() == 4 && fs::file_size(folder / names[0]) > 0;
    };
    for (int i = 0; i < 30'000 && !is_writing(); ++i) usleep(1000);
    process.send(signal);
    CHECK(process.wait().status == 128 + signal);
    CHECK(folder.names() == FileNames{"m.ens", "old.csv"});
    CHECK(folder.read("old.csv") == "kept");
  }
}

TEST_CASE("outputs: running out of room says so, and leaves nothing") {
  const ScratchFolder folder;
  const Reply reply =
      Process({"run", folder.write("m.ens", endless_model), "-o", folder / "t.csv"}, [] {
        const rlimit room{100'000, 100'000};
        setrlimit(RLIMIT_FSIZE, &room);
      }).wait();
  CHECK(reply.status == 2);
  CHECK(reply.err == "ensue: error: cannot write " + folder / "t.csv" + ": File too large\n");
  CHECK(folder.names() == FileNames{"m.ens"});
}

TEST_CASE("outputs: a closed pipe stops the run with a message") {
  const ScratchFolder folder;
  const Reply reply = Process({"run", folder.write("m.ens", endless_model), "-o", "-"}, [] {
                        std::array<int, 2> ends{};
                        if (pipe(ends.data()) == 0) dup2(ends[1], STDOUT_FILENO);
                        close(ends[0]);
                      }).wait();
  CHECK(reply.status == 2);
  CHECK(reply.err == "ensue: error: cannot write to standard output: its reader closed the pipe\n");
}

TEST_CASE("outputs: a loaded table is an input, and part of the model's hash") {
  const ScratchFolder folder;
  const std::string model = folder.write("m.ens", "state seen(integer)\nload seen from \"t.csv\"");
  const auto trace_with = [&](const std::string& table) {
    folder.write("t.csv", table);
    return run_ensue({"run", model, "--format", "json"}).out;
  };
  CHECK(trace_with("n\n1\n") != trace_with("n\n2\n"));
  CHECK(trace_with("n\r\n2\r\n") == trace_with("n\n2\n"));
  CHECK(run_ensue({"run", model, "-o", folder.write("t.csv", "n\n2\n")}).status == 2);
  CHECK(folder.read("t.csv") == "n\n2\n");
}
