#include "experiment/sweep/design.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "experiment/lists.hpp"
#include "table/table.hpp"

namespace ensue::experiment {
namespace {

/// Of a number in a range, so that a sum or a difference of two cannot overflow.
constexpr std::int64_t largest_digits = 999'999'999'999'999'999;
constexpr std::uint64_t most_runs = 1'000'000'000'000;

/// digits * 10^exponent.
struct Scaled {
  std::int64_t digits = 0;
  int exponent = 0;

  void shift() {
    if (std::abs(digits) > largest_digits / 10) {
      throw Error({}, "the numbers of a range may need at most 18 digits");
    }
    digits *= 10;
    --exponent;
  }
};

Scaled scaled_decimal(std::string_view text) {
  if (!plain_number(text)) throw Error({}, fmt::format("`{}` is not a number", text));
  const std::size_t mark = std::min(text.find_first_of("eE"), text.size());
  Scaled number;
  int zeros = 0;
  int places = 0;
  bool is_fraction = false;
  for (const char c : text.substr(0, mark)) {
    is_fraction = is_fraction || c == '.';
    if (c < '0' || c > '9') continue;
    places += is_fraction ? 1 : 0;
    ++zeros;
    if (c == '0') continue;
    for (; zeros > 0; --zeros) number.shift();
    number.digits += c - '0';
  }
  if (number.digits == 0) return {};
  const int power = mark == text.size() ? 0 : std::stoi(std::string(text.substr(mark + 1)));
  return {text.starts_with('-') ? -number.digits : number.digits, zeros - places + power};
}

void read_range(const std::vector<std::string>& parts, Axis& axis) {
  if (parts.size() != 3) {
    throw Error({}, "a range has three parts", "write START:STEP:STOP, as in 0:0.1:1");
  }
  std::array<Scaled, 3> numbers;
  std::ranges::transform(parts, numbers.begin(), scaled_decimal);
  const auto& [start, step, stop] = numbers;
  if (step.digits == 0) throw Error({}, "the step must not be 0");
  int exponent = step.exponent;
  for (const Scaled& number : numbers) {
    if (number.digits != 0) exponent = std::min(exponent, number.exponent);
  }
  for (Scaled& number : numbers) {
    while (number.exponent > exponent) number.shift();
  }
  const std::int64_t distance = stop.digits - start.digits;
  if (distance != 0 && (distance < 0) != (step.digits < 0)) {
    throw Error({}, fmt::format("a step of {} leads away from {}", parts[1], parts[2]),
                fmt::format("a range is START:STEP:STOP, and this one needs a {} step",
                            distance < 0 ? "negative" : "positive"));
  }
  axis.range = Range{start.digits, step.digits, exponent};
  axis.size = (distance / step.digits) + 1;
}

std::uint64_t seed_in(const Table& table, std::size_t column) {
  const Value seed = table.number(column);
  if (seed.is(Kind::integer) && seed.as_integer() >= 0) return seed.as_integer();
  throw table.error(column, "a seed is a whole number of at least 0");
}

}  // namespace

Value Range::operator[](std::uint64_t i) const {
  const std::int64_t digits = first + (static_cast<std::int64_t>(i) * step);
  const auto places = static_cast<std::size_t>(-exponent);
  if (exponent == 0) return Value::integer(digits);
  if (exponent < 0 && places <= Decimal::most_digits && std::abs(digits) < std::int64_t{1} << 53) {
    return canonical(Value::real(Decimal{digits, places}.real()));
  }
  std::array<char, 32> text{};
  const char* end = fmt::format_to(text.data(), FMT_COMPILE("{}e{}"), digits, exponent);
  double number = 0;
  std::from_chars(text.data(), end, number);
  return canonical(Value::real(number));
}

Axis axis_from_option(std::string_view text, Words& words) try {
  const std::size_t mark = text.find('=');
  Axis axis{{std::string(trimmed(text.substr(0, mark)))}};
  if (mark == std::string_view::npos || axis.names.front().empty()) {
    throw Error({}, "a name and its values are wanted",
                "write it like `--vary beta=0:0.1:1` or `--vary mode=a,b`");
  }
  const std::vector<std::string> items = split_list(text.substr(mark + 1), ',');
  for (const std::string& item : items) {
    if (item.empty()) throw Error({}, "a value is missing");
    const std::vector<std::string> parts = split_list(item, ':');
    if (parts.size() > 1 && plain_number(parts.front())) {
      if (items.size() > 1) {
        throw Error({}, "a range cannot be part of a list", "its decimals take a point: 0:0.1:1");
      }
      read_range(parts, axis);
      return axis;
    }
    const std::optional<Value> number = plain_number(item);
    axis.listed.push_back(number ? *number : words.add(item));
  }
  axis.size = items.size();
  return axis;
} catch (const Error& error) {
  throw Error({}, fmt::format("--vary {}: {}", text, error.what()),
              error.diagnostics().front().suggestion);
}

Axis axis_from_table(Sources& sources, const std::string& path,
                     std::span<const Parameter> parameters, Words& words) {
  std::vector<std::string> known(parameters.size());
  std::ranges::transform(parameters, known.begin(), &Parameter::name);
  Table table(sources, path, {}, {.names = known});
  Axis axis;
  std::optional<std::size_t> seed_column;
  std::vector<bool> is_numeric;
  for (std::size_t column = 0; column < table.names().size(); ++column) {
    const std::string& name = table.names()[column];
    auto found = std::ranges::find(known, name);
    if (found == known.end()) found = std::ranges::find(known, lower_case(name), lower_case);
    is_numeric.push_back(found != known.end() &&
                         parameters[found - known.begin()].value.is_number());
    if (found == known.end() && lower_case(name) == "seed" && !seed_column) {
      seed_column = column;
    } else {
      axis.names.push_back(found == known.end() ? name : *found);
    }
  }
  absl::flat_hash_map<std::string, Value> seen;
  const auto value_in = [&](std::size_t column) {
    const std::string_view cell = table.cell(column);
    if (cell.empty() || (cell == "NA" && is_numeric[column])) {
      throw table.error(column, "the value is missing");
    }
    if (looks_numeric(cell)) return table.number(column);
    const auto [entry, is_new] = seen.try_emplace(std::string(cell));
    // A spreadsheet saves truth in capitals.
    const std::string lower = lower_case(cell);
    const bool is_truth = lower == "true" || lower == "false";
    if (is_new) entry->second = words.add(is_truth ? lower : entry->first);
    return entry->second;
  };
  for (; table.next(); ++axis.size) {
    axis.lines.push_back(table.line());
    for (std::size_t column = 0; column < table.names().size(); ++column) {
      if (column == seed_column) {
        axis.seeds.push_back(seed_in(table, column));
      } else {
        axis.listed.push_back(value_in(column));
      }
    }
  }
  if (axis.size == 0) throw Error(table.header_span(), "this table has no rows");
  return axis;
}

Design::Design(std::vector<Axis> axes, std::uint64_t first_seed, std::uint64_t seeds)
    : axes_(std::move(axes)), first_seed_(first_seed), seeds_(seeds), runs_(seeds) {
  for (const Axis& axis : axes_) {
    for (const std::string& name : axis.names) {
      if (std::ranges::count(names_, name) > 0) {
        throw Error({}, fmt::format("`{}` is varied twice", name));
      }
      names_.push_back(name);
    }
    if (!axis.seeds.empty() && seeds > 1) {
      throw Error({}, "the table has a column of seeds, so there can be no `--seeds`");
    }
    if (__builtin_mul_overflow(runs_, axis.size, &runs_)) runs_ = UINT64_MAX;
  }
  if (runs_ > most_runs) {
    throw Error({}, fmt::format("this sweep has more than the limit of {} runs", most_runs));
  }
}

void Design::fill(std::uint64_t first, std::size_t count, Batch& batch) const {
  const std::size_t width = names_.size();
  batch.values.resize(count * width);
  batch.seeds.resize(count);
  // A column at a time: an axis stays at one point for `stride` runs, and then moves on.
  const auto each_stay = [&](std::uint64_t stride, std::uint64_t size, const auto& stay) {
    std::uint64_t point = first / stride % size;
    std::uint64_t left = stride - (first % stride);
    for (std::size_t run = 0; run < count; left = stride) {
      const std::size_t end = std::min<std::uint64_t>(count, run + left);
      stay(point, run, end);
      run = end;
      if (++point == size) point = 0;
    }
  };
  each_stay(1, seeds_, [&](std::uint64_t point, std::size_t run, std::size_t /*end*/) {
    batch.seeds[run] = first_seed_ + point;
  });
  std::uint64_t stride = runs_;
  std::size_t column = 0;
  for (const Axis& axis : axes_) {
    stride /= axis.size;
    each_stay(stride, axis.size, [&](std::uint64_t point, std::size_t from, std::size_t end) {
      for (std::size_t name = 0; name < axis.names.size(); ++name) {
        const Value value = axis.at(point, name);
        for (std::size_t run = from; run < end; ++run) {
          batch.values[(run * width) + column + name] = value;
        }
      }
      if (!axis.seeds.empty()) std::fill_n(&batch.seeds[from], end - from, axis.seeds[point]);
    });
    column += axis.names.size();
  }
}

Hash Design::hash(const Words& words) const {
  Hash hash = combine(first_seed_, seeds_);
  for (const Axis& axis : axes_) {
    hash = combine(hash, axis.size);
    for (const std::string& name : axis.names) hash = combine(hash, hash_text(name));
    if (axis.range) hash = axis.at(0, 0).hash(axis.at(axis.size - 1, 0).hash(hash));
    for (const Value value : axis.listed) {
      hash = value.is_number() ? value.hash(hash) : combine(hash, hash_text(words.text(value)));
    }
    for (const std::uint64_t seed : axis.seeds) hash = combine(hash, seed);
  }
  return hash;
}

}  // namespace ensue::experiment
