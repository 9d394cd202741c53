#include "experiment/sweep/sweep_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <utility>

#include "experiment/runner.hpp"
#include "experiment/sweep/rows.hpp"

namespace ensue::experiment {
namespace {

std::string row_made_anew(const Study& study, const Design& design, std::uint64_t run) {
  Batch batch;
  design.fill(run, 1, batch);
  Outcomes outcomes;
  outcomes.reset(study, 1);
  run_alone(study, batch, 0, 1, outcomes);
  std::string row;
  RowWriter(study).append_rows(row, batch, outcomes);
  row.pop_back();
  return row;
}

}  // namespace

SweepFile::SweepFile(const std::string& path, Hash fingerprint)
    : DescriptorOutput(-1, path),
      note_path_(path + ".unfinished"),
      note_(fmt::format("To complete sweep {:016x}, repeat its command with --resume.",
                        fingerprint)) {
  open_and_lock();
  // Renaming a link would leave the file that it stands for where it is.
  place_ = std::filesystem::canonical(path);
  earlier_path_ = place_ + ".earlier";
}

SweepFile::~SweepFile() {
  for (const int descriptor : {descriptor_, earlier_}) {
    if (descriptor >= 0) close(descriptor);
  }
}

void SweepFile::open_and_lock() {
  descriptor_ = open(name_.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail();
  // Some file systems of clusters have no locks, which is no reason to stop.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(std::exchange(descriptor_, -1));
    throw Error({}, fmt::format("cannot write {}: another sweep is writing it", name_));
  }
}

void SweepFile::refuse(std::string_view cause) const {
  throw Error({}, fmt::format("cannot resume {}: {}", name_, cause),
              "repeat the command that began it, or leave out `--resume` to replace it");
}

void SweepFile::resume(const Study& study, const Design& design, Tally& tally) {
  std::string line;
  const bool has_note = !std::getline(std::ifstream(note_path_), line).fail();
  if (has_note && line != note_) refuse("it was begun with another model, data or options");

  std::ifstream file(name_, std::ios::binary);
  if (!file) fail();
  // A line without its end was cut short, and is made again.
  const auto next_line = [&] { return std::getline(file, line) && !file.eof(); };
  const std::string header = header_of(study);
  line.clear();
  const bool has_header = next_line();
  if (!header.starts_with(has_header ? line + '\n' : line)) {
    refuse("its columns are those of another table");
  }
  if (!has_header) return;
  kept_bytes_ = header.size();

  const auto refuse_row = [&](std::uint64_t run) {
    refuse(fmt::format("line {} is not the row that this sweep has there", run + 2));
  };
  // Without the note, only results can show that the model and its settings are the same.
  const auto confirm = [&](std::uint64_t run, const std::string& row) {
    if (!has_note && row != row_made_anew(study, design, run)) refuse_row(run);
  };
  RowWriter writer(study);
  Batch batch;
  std::string key;
  std::string last;
  for (std::uint64_t run = 0; next_line(); ++run) {
    if (run == design.runs()) refuse("it has more rows than this sweep has runs");
    design.fill(run, 1, batch);
    key.clear();
    writer.append_key(key, batch, 0);
    if (!line.starts_with(key) || !tally.add(line)) refuse_row(run);
    if (run == 0) confirm(run, line);
    kept_bytes_ += line.size() + 1;
    std::swap(last, line);
  }
  if (tally.runs() > 1) confirm(tally.runs() - 1, last);
}

void SweepFile::keep_earlier_rows() {
  // The rows of an unfinished sweep must not push out those that it set aside.
  if (access(note_path_.c_str(), F_OK) == 0 && access(earlier_path_.c_str(), F_OK) == 0) return;
  struct stat old{};
  if (fstat(descriptor_, &old) != 0) fail();
  if (old.st_size == 0) return;
  if (std::rename(place_.c_str(), earlier_path_.c_str()) != 0) fail();
  earlier_ = descriptor_;
  open_and_lock();
  fchmod(descriptor_, old.st_mode & 0777);
}

void SweepFile::begin(std::string_view header) {
  try {
    if (kept_bytes_ == 0) keep_earlier_rows();
    // In this order, the note never vouches for the rows of another sweep.
    if (ftruncate(descriptor_, static_cast<off_t>(kept_bytes_)) != 0) fail();
    const Sources no_inputs;
    OutputFiles notes(no_inputs);
    notes.open(note_path_).write(note_ + '\n');
    notes.commit();
  } catch (const Error&) {
    // A sweep that cannot even begin, as on a full disk, leaves the file as it was.
    if (earlier_ >= 0 && std::rename(earlier_path_.c_str(), place_.c_str()) != 0) fail();
    throw;
  }
  if (kept_bytes_ == 0) write(header);
}

void SweepFile::finish() {
  if (close(std::exchange(descriptor_, -1)) != 0) fail();
  unlink(note_path_.c_str());
  unlink(earlier_path_.c_str());
}

}  // namespace ensue::experiment
