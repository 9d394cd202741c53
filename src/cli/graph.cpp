// `ensue graph`: the dependency graph of a model.
#include <fmt/core.h>

#include "cli/options.hpp"
#include "inquiry/model_file.hpp"
#include "picture/graph.hpp"
#include "report/dot.hpp"

namespace ensue::cli {
namespace {

constexpr std::size_t most_graph_parts = 2'000;

class GraphCommand : public Command {
 public:
  Manual manual() override {
    std::vector<Option> options{
        model_argument(path_),
        {"-o,--output", "FILE", "An .svg or .dot file, or - for DOT on standard output (default)",
         [this](const auto& text) { output_ = text; }}};
    shared_.add_overrides(options);
    return {
        "graph",
        "Draw the dependency graph of a model",
        std::move(options),
        {"ensue graph model.ens -o model.svg", "ensue graph model.ens | dot -Tpdf > model.pdf"}};
  }

  Status execute(Session& session) override {
    const bool draws = ending_of(output_) == ".svg";
    if (output_ != "-" && !draws && ending_of(output_) != ".dot") {
      throw Error({}, fmt::format("cannot tell what to write to {}", output_),
                  "give the name the ending .svg or .dot");
    }
    const ModelFile file = session.load(path_, shared_.overrides);
    const Plan plan(file.model());
    const std::string text =
        draws ? picture::draw_graph(plan, most_graph_parts) : dot_of(plan).text;
    OutputFiles files(session.sources);
    session.open(files, output_).write(text);
    files.commit();
    return Status::done;
  }

 private:
  std::string path_;
  std::string output_ = "-";
  SharedOptions shared_;
};

}  // namespace

std::unique_ptr<Command> make_graph() { return std::make_unique<GraphCommand>(); }

}  // namespace ensue::cli
