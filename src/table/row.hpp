// Splits one row of a table into cells, which stay where they are in the text.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace ensue {

struct TableRow {
  enum class Ending : std::uint8_t {
    line_end,
    text_end,    ///< More of the row may follow, unless the file ends here too.
    open_quote,  ///< The last cell's quote is not closed before the text ends.
  };

  /// Without the quotes and spaces around them. A quote within a cell is still doubled.
  std::vector<std::string_view> cells;
  std::size_t bytes = 0;  ///< With the line end.
  std::size_t lines = 0;  ///< More than one, if a quoted cell has line breaks.
  Ending ending = Ending::line_end;

  /// Takes the row at the start of `text`. The separator ' ' stands for any run of blanks. A
  /// separator between the brackets of a term, as in `road(a,b)`, belongs to the cell.
  void split(std::string_view text, char separator);

  /// The number of cells up to the last one that is not empty.
  std::size_t extent() const;
};

std::string without_doubled_quotes(std::string_view text);

/// Without blanks at either end, no-break spaces included.
std::string_view trimmed(std::string_view text);

/// For comparing words whatever their letter case. Only ASCII letters have one.
bool same_letters(std::string_view a, std::string_view b);
bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words);

/// Whether it is what people and spreadsheets write for a value that they lack, such as `n/a`.
bool stands_for_nothing(std::string_view text);

}  // namespace ensue
