// `ensue check`: the properties in files and folders, on the models' own runs or on stored traces.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "cli/options.hpp"
#include "cli/progress.hpp"
#include "inquiry/trace_check.hpp"
#include "legacy/fm/fm.hpp"
#include "report/verdicts.hpp"
#include "resolve/load.hpp"
#include "resolve/program.hpp"

namespace ensue::cli {
namespace {

struct CheckRequest {
  std::vector<std::string> paths;
  std::vector<legacy::TraceSource> traces;
  SharedOptions shared;
};

// `NAME=FILE`, unless the whole is the name of a file, as `beta=0.5.csv` may be.
legacy::TraceSource trace_source_in(const std::string& text) {
  const std::size_t equals = text.find('=');
  std::error_code ignored;
  if (equals == std::string::npos || text.find('/') < equals ||
      std::filesystem::exists(text, ignored)) {
    return {{}, text};
  }
  if (equals == 0 || equals + 1 == text.size()) {
    throw Error({}, fmt::format("`--trace {}` lacks a {}", text, equals == 0 ? "name" : "file"),
                "write `--trace FILE` or `--trace NAME=FILE`");
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

// The .ens and .fm files in a folder and below it, by name, without hidden ones.
std::vector<std::string> files_in_folder(const std::string& folder) {
  namespace fs = std::filesystem;
  std::vector<std::string> files;
  try {
    for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
      const std::string ending = ending_of(entry->path());
      if (entry->path().filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if ((ending == ".ens" || ending == ".fm") && !entry->is_directory()) {
        files.push_back(entry->path());
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw Error({},
                fmt::format("cannot read {}: {}", error.path1().string(), error.code().message()));
  }
  std::ranges::sort(files);
  return files;
}

class Inspector {
 public:
  Inspector(const CheckRequest& request, Session& session) : request_(request), session_(session) {}

  Status run() {
    for (const std::string& path : request_.paths) {
      std::error_code ignored;
      const bool is_folder = std::filesystem::is_directory(path, ignored);
      names_files_ = names_files_ || is_folder;
      if (!is_folder) {
        attempt([&] { check_file(path); });
        continue;
      }
      attempt([&] {
        for (const std::string& file : files_in_folder(path)) attempt([&] { check_member(file); });
      });
    }
    if (results_ == 0 && status_ == Status::done) {
      throw Error({}, "there is no property to check",
                  "state one, as in `property p: always x < 1`");
    }
    if (request_.shared.format == Format::json) {
      session_.out.write(fmt::format("{{\n{}\n}}\n", json_.members()));
    } else if (properties_ > 1) {
      session_.out.write(summary());
    }
    return status_;
  }

 private:
  using Show = std::function<void(double)>;

  // One bad file does not stop the others.
  void attempt(const std::function<void()>& action) {
    try {
      action();
    } catch (const Error& error) {
      complain(error.diagnostics());
    }
  }

  void complain(const Diagnostics& errors) {
    if (errors.empty()) return;
    session_.report(errors);
    status_ = Status::bad_input;
  }

  // A folder holds libraries too, which state nothing and may not even load alone.
  void check_member(const std::string& path) {
    if (ending_of(path) == ".ens") {
      const resolve::Program program = resolve::read_program(session_.sources, path);
      if (program.errors.empty() && program.all(syntax::Tag::property).empty() &&
          program.all(syntax::Tag::refuted).empty()) {
        return;
      }
    }
    check_file(path);
  }

  void check_file(const std::string& path) {
    const std::string ending = ending_of(path);
    if (ending == ".fm") return check_fm(path);
    if (ending == ".lt") {
      throw Error({}, fmt::format("{} is a model without properties", path),
                  "write its trace with `ensue run -o FILE.tr`, and give that as `--trace`");
    }
    if (is_plainly_trace(path)) {
      throw Error({}, fmt::format("{} is a trace, and has no properties", path),
                  fmt::format("name an .ens or .fm file, and add `--trace {}`", path));
    }
    check_ens(path);
  }

  void refuse_end() const {
    if (!request_.shared.overrides.end) return;
    throw Error({}, "`--end` has no run to change here: a stored trace is checked whole",
                "bound the property instead, as in `always[0, 50] ...`");
  }

  void check_fm(const std::string& path) {
    refuse_end();
    legacy::FmCheck fm(session_.sources, path, request_.traces);
    session_.report(fm.model().warnings);
    const Results results = with_progress([&](const Show& show) {
      Evidence evidence = fm.evidence();
      evidence.progress = show;
      return check(fm.model(), evidence);
    });
    print(path, fm.model(), results);
    complain(fm.errors());
  }

  void check_ens(const std::string& path) {
    Overrides overrides = request_.shared.overrides;
    std::vector<std::string> own_traces;
    std::vector<legacy::TraceSource> named_traces;
    for (const auto& [name, file] : request_.traces) {
      if (std::ranges::count(overrides.traces, name) > 0) {
        throw Error({}, fmt::format("two traces are named `{}`", name));
      }
      if (name.empty()) {
        own_traces.push_back(file);
      } else {
        overrides.traces.push_back(name);
        named_traces.push_back({name, file});
      }
    }
    const Model model = load_ens(session_.sources, path, overrides);
    session_.report(model.warnings);
    if (!names_files_) refuse_unread_traces(model, request_.traces);
    if (!own_traces.empty() && model.runs.empty()) refuse_end();
    names_files_ = names_files_ || own_traces.size() > 1;
    // Each trace without a name takes the place of the model's own run, one after another.
    for (std::size_t i = 0; i < std::max<std::size_t>(1, own_traces.size()); ++i) {
      std::vector<legacy::TraceSource> traces = named_traces;
      if (!own_traces.empty()) traces.push_back({{}, own_traces[i]});
      const TraceCheck checked(session_.sources, path, model, request_.shared.overrides, traces);
      const Results results = with_progress([&](const Show& show) {
        RunOptions options = request_.shared.run;
        options.progress = show;
        return checked.check(options);
      });
      print(own_traces.size() > 1 ? path + " on " + own_traces[i] : path, checked.model(), results);
    }
  }

  Results with_progress(const std::function<Results(const Show&)>& work) const {
    ProgressBar bar(session_.err);
    return work([&](double share) { bar.show(share); });
  }

  void print(const std::string& path, const Model& model, const Results& results) {
    for (const Finding& finding : results.findings) {
      ++properties_;
      if (finding.is_as_expected()) {
        ++(finding.property->is_refuted ? refuted_ : holding_);
      } else {
        status_ = std::max(status_, Status::failed);
      }
    }
    results_ += results.findings.size() + results.measurements.size();
    if (request_.shared.format == Format::json) {
      json_.add(session_.sources, model, results, path);
    } else {
      if (names_files_) {
        session_.out.write(inked(printable(path), Ink::bold, session_.out.colour) + '\n');
      }
      session_.out.write(results_text(session_.sources, model, results, session_.out.colour));
    }
    complain(errors_in(results));
  }

  std::string summary() const {
    std::string text = fmt::format("{} of {} properties {}", holding_, properties_,
                                   holding_ == 1 ? "holds" : "hold");
    if (refuted_ > 0) {
      text +=
          fmt::format(", and {} {} refuted as expected", refuted_, refuted_ == 1 ? "is" : "are");
    }
    return text + '\n';
  }

  const CheckRequest& request_;
  Session& session_;
  bool names_files_ = request_.paths.size() > 1;
  JsonResults json_;
  Status status_ = Status::done;
  std::size_t results_ = 0;
  std::size_t properties_ = 0;
  std::size_t holding_ = 0;
  std::size_t refuted_ = 0;
};

class CheckCommand : public Command {
 public:
  Manual manual() override {
    CheckRequest& request = request_;
    std::vector<Option> options{
        {"FILE_OR_FOLDER", "", "An .ens or .fm file with properties, or a folder of them",
         [&](const auto& text) { request.paths.push_back(text); }, Option::Count::at_least_one},
        {"--trace", "[NAME=]FILE",
         "Check a stored .csv, .json or .tr trace in the place of a run; repeatable",
         [&](const auto& text) { request.traces.push_back(trace_source_in(text)); },
         Option::Count::any}};
    request.shared.add_all(options);
    return {"check",
            "Check properties on a model's runs, or on stored traces",
            std::move(options),
            {"ensue check models/", "ensue check model.ens --set beta=0.5 --format json",
             "ensue check limits.ens --trace measured.csv",
             "ensue check compare.ens --trace before=a.csv --trace after=b.csv",
             "ensue check old.fm --trace old.tr"}};
  }

  Status execute(Session& session) override { return Inspector(request_, session).run(); }

 private:
  CheckRequest request_;
};

}  // namespace

std::unique_ptr<Command> make_check() { return std::make_unique<CheckCommand>(); }

}  // namespace ensue::cli
