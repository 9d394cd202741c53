#include "table/marks.hpp"

#include <algorithm>
#include <array>
#include <bit>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace ensue {
namespace {

constexpr char highest_mark = '#';

// A bit for each of the next bytes.
std::uint64_t marks_at(const char* text, char separator) {
  std::uint64_t marks = 0;
#ifdef __x86_64__
#pragma GCC unroll 4
  for (std::size_t i = 0; i < mark_stride; i += sizeof(__m128i)) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(text + i));
    const __m128i low = _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8(highest_mark)), bytes);
    const __m128i found = _mm_or_si128(low, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(separator)));
    marks |= static_cast<std::uint64_t>(_mm_movemask_epi8(found)) << i;
  }
#else
  for (std::size_t i = 0; i < mark_stride; ++i) {
    const bool found = text[i] == separator || static_cast<unsigned char>(text[i]) <= highest_mark;
    marks |= static_cast<std::uint64_t>(found) << i;
  }
#endif
  return marks;
}

#ifdef __x86_64__
[[gnu::target("avx512bw,avx512vbmi2")]] std::size_t list_marks_at_once(
    const char* text, std::size_t from, std::size_t to, char separator, MarkList list) {
  static constexpr auto offsets = [] {
    std::array<char, mark_stride> all{};
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = static_cast<char>(i);
    return all;
  }();
  constexpr __mmask16 all = 0xFFFF;
  std::size_t count = 0;
  for (; from <= to && count < list.wanted; from += mark_stride) {
    const __m512i bytes = _mm512_loadu_si512(text + from);
    const __mmask64 marks = _mm512_cmple_epu8_mask(bytes, _mm512_set1_epi8(highest_mark)) |
                            _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(separator));
    _mm512_storeu_si512(list.letters + count, _mm512_mask_compress_epi8(bytes, marks, bytes));
    __m512i found = _mm512_mask_compress_epi8(bytes, marks, _mm512_loadu_si512(offsets.data()));
    const __m512i first = _mm512_set1_epi32(static_cast<int>(from));
    const std::size_t end = count + std::popcount(marks);
    do {
      const __m512i places =
          _mm512_maskz_cvtepu8_epi32(all, _mm512_maskz_extracti32x4_epi32(0xF, found, 0));
      _mm512_storeu_si512(list.places + count, _mm512_add_epi32(first, places));
      found = _mm512_maskz_alignr_epi32(all, found, found, 4);
    } while ((count += 16) < end);
    count = end;
  }
  return count;
}
#endif

}  // namespace

std::size_t list_marks_singly(const char* text, std::size_t from, std::size_t to, char separator,
                              MarkList list) {
  std::size_t count = 0;
  for (; from <= to && count < list.wanted; from += mark_stride) {
    for (std::uint64_t marks = marks_at(text + from, separator); marks != 0; marks &= marks - 1) {
      const std::size_t place = from + std::countr_zero(marks);
      list.places[count] = static_cast<std::uint32_t>(place);
      list.letters[count++] = text[place];
    }
  }
  return count;
}

std::size_t list_marks(const char* text, std::size_t from, std::size_t to, char separator,
                       MarkList list) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vbmi2"))
    return list_marks_at_once(text, from, to, separator, list);
#endif
  return list_marks_singly(text, from, to, separator, list);
}

std::size_t same_marks(const char* text, std::size_t distance, std::size_t room, char separator) {
  const auto mark = [separator](char c) -> std::uint8_t {
    return std::min<std::uint8_t>(c, highest_mark + 1) ^ (c == separator ? 0xFF : 0);
  };
  for (std::size_t at = 0; at < room; at += mark_stride) {
    std::array<std::uint8_t, 16> differences{};
#pragma GCC unroll 4
    for (std::size_t part = 0; part < mark_stride; part += differences.size()) {
      const char* const next = text + at + part;
      for (std::size_t i = 0; i < differences.size(); ++i) {
        differences[i] |= mark(next[i]) ^ mark((next - distance)[i]);
      }
    }
    const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(differences);
    if ((halves[0] | halves[1]) != 0) return at;
  }
  return room;
}

}  // namespace ensue
