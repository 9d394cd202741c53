#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <new>

#include "base/render.hpp"
#include "base/spelling.hpp"
#include "cli/command.hpp"

namespace ensue::cli {
namespace {

/// In the order of the help.
std::vector<std::unique_ptr<Command>> all_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  commands.push_back(make_run());
  commands.push_back(make_check());
  commands.push_back(make_sweep());
  commands.push_back(make_equilibria());
  commands.push_back(make_fit());
  commands.push_back(make_why());
  commands.push_back(make_diff());
  commands.push_back(make_graph());
  commands.push_back(make_view());
  commands.push_back(make_convert());
  return commands;
}

std::string examples_text(const std::vector<std::string>& examples) {
  std::string text = "Examples:";
  for (const std::string& example : examples) text += "\n  " + example;
  return text;
}

/// Options with their values as the manuals name them, and none of the parser's own notation.
class HelpLayout : public CLI::Formatter {
 public:
  HelpLayout() {
    column_width(26);
    label("Positionals", "Arguments");
    label("SUBCOMMAND", "COMMAND");
  }
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_type_name().empty() ? "" : " " + option->get_type_name();
  }
};

void add_option(CLI::App& app, const Option& option) {
  const bool is_named = option.names.starts_with('-');
  if (is_named && option.value.empty()) {
    app.add_flag_callback(option.names, [take = option.take] { take({}); }, option.help);
    return;
  }
  const auto take_all = [take = option.take](const CLI::results_t& values) {
    for (const std::string& value : values) take(value);
    return true;
  };
  CLI::Option* added = app.add_option(option.names, take_all, option.help);
  added->type_name(option.value);
  using Count = Option::Count;
  added->required(option.count == Count::one || option.count == Count::at_least_one);
  if (option.count == Count::any || option.count == Count::at_least_one) {
    added->take_all();
    if (!is_named) added->expected(1, -1)->allow_extra_args();
  } else if (is_named) {
    // So that a script can override what an alias gave.
    added->take_last();
  }
}

// Whatever the parser could not place.
void refuse_leftovers(const CLI::App& app) {
  const std::vector<std::string> leftovers = app.remaining();
  const auto found = std::ranges::find_if(leftovers, [](const auto& word) { return word != "--"; });
  if (found == leftovers.end()) return;
  const bool is_option = found->starts_with('-');
  const bool is_program = app.get_parent() == nullptr;
  const std::string word = is_option ? found->substr(0, found->find('=')) : *found;
  const std::string caller = is_program ? "ensue" : "ensue " + app.get_name();
  std::vector<std::string> known;
  if (is_option) {
    for (const CLI::Option* option : app.get_options()) known.push_back(option->get_name());
  } else {
    for (const CLI::App* command : app.get_subcommands({})) known.push_back(command->get_name());
  }
  const bool is_model = is_program && (ending_of(word) == ".ens" || is_leadsto(word));
  const std::string close =
      is_model ? fmt::format("did you mean `ensue run {}`?", word) : suggest(word, known);
  throw Error({},
              is_option    ? fmt::format("`{}` has no option `{}`", caller, word)
              : is_program ? fmt::format("there is no command `{}`", word)
                           : fmt::format("`{}` is one argument too many for `{}`", word, caller),
              close.empty() ? fmt::format("see `{} --help`", caller) : close);
}

Status parse_and_execute(std::vector<std::string> arguments, Session& session) {
  if (!arguments.empty() && arguments.front() == "help") {
    arguments.erase(arguments.begin());
    arguments.emplace_back("--help");
  }
  CLI::App app("Simulates models written as temporal rules, and checks properties of their traces.",
               "ensue");
  app.formatter(std::make_shared<HelpLayout>());
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version", "ensue " ENSUE_VERSION, "Print the version");
  app.allow_extras()->require_subcommand(0, 1);
  const auto commands = all_commands();
  std::vector<CLI::App*> parsers;
  std::vector<std::string> first_examples;
  for (const auto& command : commands) {
    const Manual manual = command->manual();
    CLI::App* parser = parsers.emplace_back(app.add_subcommand(manual.name, manual.summary));
    parser->group("Commands")->footer(examples_text(manual.examples));
    for (const Option& option : manual.options) add_option(*parser, option);
    first_examples.push_back(manual.examples.front());
  }
  first_examples.emplace_back("ensue run --help");
  app.footer(examples_text(first_examples));
  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    session.out.write(app.help());
    return Status::done;
  } catch (const CLI::CallForVersion& version) {
    session.out.write(fmt::format("{}\n", version.what()));
    return Status::done;
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    throw Error(
        {}, error.what(),
        fmt::format("see `ensue {}--help`", chosen.empty() ? "" : chosen[0]->get_name() + ' '));
  }
  refuse_leftovers(app);
  for (std::size_t i = 0; i < commands.size(); ++i) {
    if (!parsers[i]->parsed()) continue;
    refuse_leftovers(*parsers[i]);
    return commands[i]->execute(session);
  }
  session.err.write(app.help());
  return Status::bad_input;
}

}  // namespace

ModelFile Session::load(const std::string& path, const Overrides& overrides) {
  ModelFile file(sources, path, overrides);
  report(file.warnings());
  return file;
}

void Session::report(const Diagnostics& diagnostics) const {
  err.write(render(sources, diagnostics, err.colour));
}

Status run_program(const std::vector<std::string>& arguments, Session& session) {
  try {
    return parse_and_execute(arguments, session);
  } catch (const Error& error) {
    session.report(error.diagnostics());
  } catch (const std::bad_alloc&) {
    session.report({{.message = "there is not enough memory for this"}});
  } catch (const std::exception& failure) {
    session.report({{.message = failure.what()}});
  }
  return Status::bad_input;
}

}  // namespace ensue::cli
