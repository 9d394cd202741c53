// The file of a sweep. Unlike other outputs it grows in place, so that a kill loses no finished
// row. Until the last row is in, a note beside it, FILE.unfinished, says whose rows they are,
// and FILE.earlier holds what the file held before.
#pragma once

#include <string>

#include "base/output.hpp"
#include "experiment/sweep/tally.hpp"

namespace ensue::experiment {

class SweepFile final : public DescriptorOutput {
 public:
  /// Changes nothing in the file yet. Throws an Error if another sweep is writing it.
  SweepFile(const std::string& path, Hash fingerprint);
  SweepFile(const SweepFile&) = delete;
  ~SweepFile() override;

  /// Adds the rows that are there to the tally, and keeps them. Throws an Error if they are not the
  /// first rows of this sweep.
  void resume(const Study& study, const Design& design, Tally& tally);
  /// Drops whatever is not kept. Rows may then be written.
  void begin(std::string_view header);
  void finish();

 private:
  [[noreturn]] void refuse(std::string_view cause) const;
  void open_and_lock();
  void keep_earlier_rows();

  std::string note_path_;
  std::string place_;
  std::string earlier_path_;
  std::string note_;
  std::size_t kept_bytes_ = 0;
  int earlier_ = -1;  ///< It stays locked, against a sweep that opened it before it was moved.
};

}  // namespace ensue::experiment
