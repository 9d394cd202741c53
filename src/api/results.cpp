// Looking things up in traces and reports.
#include <fmt/core.h>

#include <algorithm>

#include "api/ensue.hpp"
#include "base/spelling.hpp"

namespace ensue::api {
namespace {

template <class Item>
const Item& named(const std::vector<Item>& items, std::string Item::* name, std::string_view wanted,
                  std::string_view kind) {
  const auto found = std::ranges::find(items, wanted, name);
  if (found != items.end()) return *found;
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const Item& item : items) names.push_back(item.*name);
  const std::string guess = suggest(wanted, names);
  throw Error(
      fmt::format("there is no {} `{}`{}{}", kind, wanted, guess.empty() ? "" : "; ", guess));
}

}  // namespace

double number(const Value& value) {
  if (const auto* real = std::get_if<double>(&value)) return *real;
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return static_cast<double>(*whole);
  throw Error("this value is not a number");
}

const Value& Series::at(double time) const {
  const auto after = std::ranges::upper_bound(changes, time, {}, &Change::time);
  if (after != changes.begin()) return std::prev(after)->value;
  throw Error(fmt::format("`{}` was not recorded as early as time {}", atom, time));
}

const Series& Trace::operator[](std::string_view atom) const {
  return named(series, &Series::atom, atom, "recorded atom");
}

bool Report::passed() const {
  return errors.empty() && std::ranges::all_of(findings, &Finding::is_as_expected);
}

const Finding& Report::operator[](std::string_view property) const {
  return named(findings, &Finding::name, property, "property");
}

}  // namespace ensue::api
