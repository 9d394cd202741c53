// Reads the JSON traces that `ensue run` writes; docs/formats.md has the layout.
//
// Nearly all of such a file is its lists of changes. Those are packed as they stream by, and only
// the small rest becomes a tree.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/limits.hpp"
#include "stored/recording.hpp"
#include "table/term_text.hpp"

namespace ensue {
namespace {

using Json = nlohmann::json;

struct Change {
  Tick tick;
  std::size_t atom;
  Value value;
};

Value value_from(const Json& json, Terms& terms) {
  if (json.is_null()) return {};
  if (json.is_boolean()) return Value::truth(json.get<bool>());
  if (json.is_number_integer()) return Value::integer(json.get<std::int64_t>());
  if (json.is_number()) return canonical(Value::real(json.get<double>()));
  if (json.is_string()) return term_from_text(json.get_ref<const std::string&>(), terms);
  throw Error({}, fmt::format("expected a value, but found an {}", json.type_name()));
}

std::int64_t whole_number(Value value, std::string_view what) {
  if (value.is(Kind::integer) && value.as_integer() >= -largest_tick &&
      value.as_integer() <= largest_tick) {
    return value.as_integer();
  }
  throw Error({}, fmt::format("{} must be a whole number of at most 18 digits", what));
}

// In the tree, each `changes` is a binary, which no text gives. Its subtype is a place in `lists`.
class ChangePacker : public Json::json_sax_t {
 public:
  explicit ChangePacker(Terms& terms) : terms_(terms) {}

  bool null() override { return scalar(nullptr); }
  bool boolean(bool value) override { return scalar(value); }
  bool number_integer(number_integer_t value) override { return scalar(value); }
  bool number_unsigned(number_unsigned_t value) override {
    return value > INT64_MAX ? scalar(static_cast<double>(value)) : scalar(value);
  }
  bool number_float(number_float_t value, const string_t& /*text*/) override {
    return scalar(value);
  }
  bool string(string_t& value) override { return scalar(value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool key(string_t& name) override {
    key_ = name;
    return true;
  }
  bool start_object(std::size_t /*size*/) override {
    if (depth_ > 0) refuse_shape();
    return open(Json::object());
  }
  bool end_object() override { return end_array(); }

  bool start_array(std::size_t /*size*/) override {
    if (depth_ == 0) {
      if (key_ != "changes" || !open_.back()->is_object()) return open(Json::array());
      place(Json::binary({}, lists.size()));
      lists.emplace_back();
    }
    ++depth_;
    if (depth_ > 4 || (depth_ == 3 && !has_tick_)) refuse_shape();
    if (depth_ == 2) has_tick_ = false;
    parts_ = 0;
    return true;
  }
  bool end_array() override {
    if (depth_ == 4 && parts_ != 2) refuse_shape();
    if (depth_ > 0) {
      --depth_;
    } else {
      open_.pop_back();
    }
    return true;
  }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view message = error.what();
    throw Error({}, fmt::format("this is not JSON: {}", message.substr(message.find(' ') + 1)));
  }

  Json root = Json::object();
  std::vector<std::vector<Change>> lists;

 private:
  [[noreturn]] static void refuse_shape() {
    throw Error({}, "each of the `changes` must be [tick, [[atom, value], ...]]");
  }

  Json* place(Json value) {
    if (open_.empty()) return &(root = std::move(value));
    Json& parent = *open_.back();
    return parent.is_array() ? &parent.emplace_back(std::move(value))
                             : &(parent[key_] = std::move(value));
  }

  bool open(Json container) {
    if (open_.size() > limits::nesting) throw Error({}, "this JSON is nested too deeply");
    open_.push_back(place(std::move(container)));
    return true;
  }

  bool scalar(Json json) {
    if (depth_ == 0) return place(std::move(json)) != nullptr;
    const Value value = value_from(json, terms_);
    if (depth_ == 2 && !has_tick_) {
      change_.tick = whole_number(value, "the tick of a change");
      has_tick_ = true;
    } else if (depth_ != 4) {
      refuse_shape();
    } else if (parts_++ == 0) {
      change_.atom = static_cast<std::size_t>(whole_number(value, "the atom of a change"));
    } else {
      lists.back().push_back({change_.tick, change_.atom, value});
    }
    return true;
  }

  Terms& terms_;
  std::vector<Json*> open_;
  std::string key_;
  int depth_ = 0;  ///< Of the brackets of `changes`.
  int parts_ = 0;
  bool has_tick_ = false;
  Change change_ = {};
};

// The type `discarded` stands for any.
const Json& member(const Json& object, const char* key, Json::value_t type) {
  const auto found = object.find(key);
  if (found == object.end()) throw Error({}, fmt::format("the key `{}` is missing", key));
  if (found->type() == type || type == Json::value_t::discarded) return *found;
  throw Error({}, fmt::format("`{}` must be of type {}", key, Json(type).type_name()));
}

class JsonReader {
 public:
  JsonReader(const Model& model, const ChangePacker& file) : model_(model), file_(file) {}

  std::vector<Recording> read(ColumnChooser& chooser, Span place) {
    const Json& root = file_.root;
    if (!root.contains("format") || root["format"] != "ensue-trace") {
      throw Error(place, "this JSON is not a trace: its `format` is not \"ensue-trace\"",
                  "`ensue run MODEL -o FILE.json` writes one; other data is read from CSV");
    }
    if (const std::int64_t version = integer(root, "version"); version != 1) {
      throw Error(place, fmt::format("this trace has version {}, but only 1 is known", version));
    }
    for (const Json& atom : member(root, "atoms", Json::value_t::array)) {
      headings_.push_back({term(atom, "name"), {term(atom, "form")}, place});
      defaults_.push_back(atom.contains("default") ? value(atom["default"]) : Value());
    }
    readings_ = chooser.choose(headings_, place);
    if (!root.contains("runs")) return {recording(root)};
    std::vector<Recording> all;
    for (const Json& run : member(root, "runs", Json::value_t::array)) {
      all.push_back(recording(run));
      all.back().name = term(run, "name");
    }
    if (all.empty()) throw Error(place, "this file holds no trace: `runs` is empty");
    return all;
  }

 private:
  Value value(const Json& json) const { return value_from(json, model_.terms); }
  std::int64_t integer(const Json& object, const char* key) const {
    return whole_number(value(member(object, key, Json::value_t::discarded)),
                        fmt::format("`{}`", key));
  }
  Value term(const Json& object, const char* key) const {
    const Value found = value(member(object, key, Json::value_t::string));
    if (!found.is(Kind::term)) throw Error({}, fmt::format("`{}` may not be a number", key));
    return found;
  }

  Value checked(Value cell, std::size_t atom) const {
    const Reading& reading = *readings_[atom];
    if (!cell.is_definite()) return reading.gap;
    if (reading.cells == Reading::Cells::alike) return cell;
    const bool wants_truth = reading.cells == Reading::Cells::truths;
    if (wants_truth == cell.is(Kind::truth) &&
        (wants_truth || model_.sorts.contains(reading.sort, cell, model_.terms))) {
      return cell;
    }
    throw Error({}, fmt::format("`{}` has the value {}, which is {}",
                                model_.terms.text(headings_[atom].atom), model_.terms.text(cell),
                                wants_truth ? "neither true nor false"
                                            : fmt::format("not in the sort `{}`",
                                                          model_.sorts[reading.sort].name)));
  }

  Recording recording(const Json& run) const {
    Recording result;
    const Json& time = member(run, "time", Json::value_t::object);
    const Clock& clock = result.clock = {integer(time, "ticks_per_unit"), integer(time, "start"),
                                         integer(time, "end"), integer(time, "step")};
    if (clock.ticks_per_unit < 1 || clock.step < 1 || clock.start >= clock.end) {
      throw Error({}, "`time` must have a positive step and unit, and end after it starts");
    }
    if (run.contains("parameters")) {
      for (const auto& entry : member(run, "parameters", Json::value_t::object).items()) {
        result.parameters.emplace_back(model_.terms.symbol(entry.key()), value(entry.value()));
      }
    }
    std::vector<std::size_t> series_of(headings_.size());
    for (std::size_t atom = 0; atom < headings_.size(); ++atom) {
      if (!readings_[atom]) continue;
      series_of[atom] = result.series.size();
      result.series.push_back(
          {*readings_[atom], Column(headings_[atom].atom, checked(defaults_[atom], atom))});
    }
    const Json& list = member(run, "changes", Json::value_t::discarded);
    if (!list.is_binary()) throw Error({}, "`changes` must be a list");
    Tick latest = clock.start;
    for (const auto& [tick, atom, cell] : file_.lists[list.get_binary().subtype()]) {
      if (tick < latest || tick >= clock.end) {
        throw Error(
            {}, fmt::format("the change at tick {} is out of order, or outside the trace", tick));
      }
      if (atom >= headings_.size()) {
        throw Error({},
                    fmt::format("the change at tick {} is to an atom that is not listed", tick));
      }
      latest = tick;
      if (readings_[atom]) result.series[series_of[atom]].column.set(tick, checked(cell, atom));
    }
    unite_twins(result, model_.terms, {});
    return result;
  }

  const Model& model_;
  const ChangePacker& file_;
  std::vector<ColumnHeading> headings_;
  std::vector<Value> defaults_;
  std::vector<std::optional<Reading>> readings_;
};

}  // namespace

std::vector<Recording> read_json(Sources& sources, const std::string& path, Span named_at,
                                 const Model& model, ColumnChooser& chooser) {
  // Like a table, it may be too large to keep in `sources`.
  std::error_code ignored;
  std::ifstream stream;
  if (!std::filesystem::is_directory(path, ignored)) stream.open(path, std::ios::binary);
  const Span place{stream.is_open() ? sources.add(path, "") : sources.read(path, named_at)};
  try {
    ChangePacker file(model.terms);
    if (stream.is_open()) {
      Json::sax_parse(stream, &file);
    } else {
      Json::sax_parse(sources[place.file].text, &file);
    }
    return JsonReader(model, file).read(chooser, place);
  } catch (const Error& error) {
    Diagnostics placed = error.diagnostics();
    for (Diagnostic& diagnostic : placed) {
      if (diagnostic.span.file == no_file) diagnostic.span = place;
    }
    throw Error(std::move(placed));
  }
}

}  // namespace ensue
