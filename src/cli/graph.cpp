// `ensue graph`: the dependency graph of a model.
#include <fmt/core.h>

#include "cli/model_file.hpp"
#include "cli/options.hpp"
#include "report/dot.hpp"

namespace ensue::cli {
namespace {

class GraphCommand : public Command {
 public:
  Manual manual() override {
    std::vector<Option> options{
        model_argument(path_),
        {"-o,--output", "FILE", "A .dot file, or - for standard output (default)",
         [this](const auto& text) { output_ = text; }}};
    shared_.add_overrides(options);
    return {
        "graph",
        "Write the dependency graph of a model for Graphviz",
        std::move(options),
        {"ensue graph model.ens -o model.dot", "ensue graph model.ens | dot -Tsvg > model.svg"}};
  }

  Status execute(Session& session) override {
    if (output_ != "-" && ending_of(output_) != ".dot") {
      throw Error({}, fmt::format("cannot tell what to write to {}", output_),
                  "give the name the ending .dot; Graphviz's `dot` makes pictures from that");
    }
    const ModelFile file(session, path_, shared_.overrides);
    const std::string text = dot_text(Plan(file.model()));
    OutputFiles files(session.sources);
    (output_ == "-" ? session.out.output : files.open(output_)).write(text);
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
