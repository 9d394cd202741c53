// `ensue convert`: an .lt file in Ensue's own language.
#include "legacy/convert/convert.hpp"

#include <fmt/core.h>

#include "cli/options.hpp"
#include "inquiry/model_file.hpp"

namespace ensue::cli {
namespace {

class ConvertCommand : public Command {
 public:
  Manual manual() override {
    std::vector<Option> options{
        {"FILE", "", "An .lt file", [this](const auto& text) { path_ = text; }, Option::Count::one},
        {"-o,--output", "FILE", "An .ens file, or - for standard output (default)",
         [this](const auto& text) { output_ = text; }}};
    shared_.add_overrides(options);
    return {"convert",
            "Rewrite a LEADSTO model as an .ens file with the same trace",
            std::move(options),
            {"ensue convert model.lt -o model.ens"}};
  }

  Status execute(Session& session) override {
    if (!is_leadsto(path_)) {
      throw Error({}, fmt::format("cannot convert {}: it is not an .lt file", path_));
    }
    if (output_ != "-" && ending_of(output_) != ".ens") {
      throw Error({}, fmt::format("cannot tell what to write to {}", output_),
                  "give the name the ending .ens");
    }
    const ModelFile file = session.load(path_, shared_.overrides);
    OutputFiles files(session.sources);
    Output& output = session.open(files, output_);
    output.write(legacy::convert_to_ens(session.sources, *file.leadsto()));
    files.commit();
    return Status::done;
  }

 private:
  std::string path_;
  std::string output_ = "-";
  SharedOptions shared_;
};

}  // namespace

std::unique_ptr<Command> make_convert() { return std::make_unique<ConvertCommand>(); }

}  // namespace ensue::cli
