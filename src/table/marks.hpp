// Finds the marks in a table's text, many bytes at a time. A mark is the separator, or anything
// that may mean more than itself: a quote, a blank, a control character, or the `#` of a comment.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ensue {

/// So many bytes may be read past the end of a text, and so many marks listed past those wanted.
inline constexpr std::size_t mark_stride = 64;

struct MarkList {
  std::uint32_t* places;
  char* letters;
  std::size_t wanted;
};

/// Lists the marks of text[from, to], until there are as many as wanted. Returns their number.
std::size_t list_marks(const char* text, std::size_t from, std::size_t to, char separator,
                       MarkList list);
/// What that does on a processor without AVX-512.
std::size_t list_marks_singly(const char* text, std::size_t from, std::size_t to, char separator,
                              MarkList list);

/// For at least how many bytes, of at most `room`, the text has the same marks as `distance` bytes
/// earlier.
std::size_t same_marks(const char* text, std::size_t distance, std::size_t room, char separator);

}  // namespace ensue
