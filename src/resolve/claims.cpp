#include "resolve/claims.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "model/properties.hpp"
#include "resolve/borrowing.hpp"
#include "resolve/constants.hpp"
#include "resolve/typing.hpp"
#include "resolve/warnings.hpp"

namespace ensue::resolve {
namespace {

// Checks that each name in a claim means something in the run where it is read. A state that is
// missing there would read as false, and a property could then hold for no reason.
class Audit {
 public:
  Audit(Context& context, const Runs& runs, const Declaration& claim,
        std::vector<ExprId>& own_reads)
      : context_(context),
        model_(context.model),
        runs_(runs),
        claim_(claim),
        own_reads_(own_reads) {}

  /// `run` is the operand that names the current run, or `none` for the model's own.
  void visit(ExprId id, ExprId run, bool is_at_start) {
    if (!seen_.emplace(id, run, is_at_start).second) return;
    const Expr node = model_[id];
    if (reads_state(node.op)) check_state(id, run, is_at_start);
    if (node.op == Op::parameter || node.op == Op::run_parameter) check_parameter(node, run);
    for (const VariableId local : node.locals) check_sort(model_.variables[local], run);
    if (is_temporal(node.op)) check_bounds(node);
    const bool moves_time = is_temporal(node.op) || is_measure(node.op) || node.op == Op::at;
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      visit(node.operands[i], node.op == Op::in_run && i == 0 ? node.operands[1] : run,
            is_at_start && !moves_time);
    }
  }

 private:
  /// The places in Model::runs that an operand may name.
  std::vector<std::size_t> candidates(ExprId run) const {
    std::vector<std::size_t> found;
    for (std::size_t i = 0; run != none && i < model_.runs.size(); ++i) {
      const Expr& named = model_[run];
      if (named.op != Op::constant || named.constant == model_.runs[i].name) found.push_back(i);
    }
    return found;
  }

  std::string name_of(std::size_t run) const { return model_.terms.text(model_.runs[run].name); }

  // A guard may keep the claim from some of the runs, so it is enough that one has the name.
  void check_declared(const std::string& name, const Expr& use, ExprId run) const {
    const std::vector<std::size_t> possible = candidates(run);
    const bool is_state = reads_state(use.op);
    const auto declares = [&](std::size_t i) {
      Outline* const outline = runs_.outline(i);
      if (outline == nullptr) return true;
      const Declaration* found = outline->context.find(name);
      if (found == nullptr || !is_state) return found != nullptr && found->tag == Tag::parameter;
      return found->is_state() &&
             is_alike(outline->model.states[found->id], model_.states[use.ref]);
    };
    if (possible.empty() || std::ranges::any_of(possible, declares)) return;
    Context& theirs = runs_.outline(possible.front())->context;
    const std::string where = fmt::format("the run `{}`", name_of(possible.front()));
    if (const Declaration* other = theirs.find(name)) {
      throw Error(Diagnostic{use.span,
                             fmt::format("`{}` is declared differently in {}", name, where),
                             "",
                             {{other->statement()[0].span, "it is declared here"}}});
    }
    throw Error(use.span, fmt::format("there is no `{}` in {}", name, where),
                theirs.guess(name, {Tag::state, Tag::definition, Tag::parameter}));
  }

  Error not_own(const std::string& name, Span span) const {
    const auto lender = std::ranges::find_if(model_.runs, [&](const NamedRun& run) {
      Outline* const outline = runs_.outline(static_cast<std::size_t>(&run - model_.runs.data()));
      return outline != nullptr && outline->context.find(name) != nullptr;
    });
    return {span, fmt::format("`{}` is declared only in the file of a named run", name),
            fmt::format("say in which run to read it, as in `{} @ {}`", name,
                        model_.terms.text(lender->name))};
  }

  // In `measure total = final(total)` the state is meant, but elsewhere that may not be so.
  void check_namesake(const std::string& name, Span span, std::string_view kind) const {
    const Declaration* namesake = context_.find_claim(name);
    if (namesake == nullptr || namesake == &claim_) return;
    throw Error(span,
                fmt::format("`{}` could be the {} or the {}", name, kind,
                            namesake->tag == Tag::measure ? "measure" : "property"),
                "rename one of them");
  }

  void check_state(ExprId id, ExprId run, bool is_at_start) {
    const Expr& read = model_[id];
    const std::string& name = model_.name_of(read.ref);
    if (is_at_start && read.operands.empty()) check_namesake(name, read.span, "state");
    if (run == none && model_.states[read.ref].is_borrowed) throw not_own(name, read.span);
    check_declared(name, read, run);
    const auto is_this = [&](std::size_t i) {
      return model_.runs[i].path.empty() && runs_.outline(i) != nullptr;
    };
    if (std::ranges::all_of(candidates(run), is_this)) own_reads_.push_back(id);
  }

  void check_parameter(const Expr& node, ExprId run) const {
    const bool is_own = node.op == Op::parameter;
    const std::string& name =
        is_own ? model_.parameters[node.ref].name : model_.terms.spelling(node.ref);
    const Declaration* namesake = context_.find_claim(name);
    if (namesake != nullptr && namesake->tag == Tag::measure) {
      check_namesake(name, node.span, "parameter");
    }
    if (is_own) return;
    if (run == none) throw not_own(name, node.span);
    check_declared(name, node, run);
  }

  // Sorts are settled before any run is chosen.
  void check_sort(const Variable& variable, ExprId run) const {
    const Sort& own = model_.sorts[variable.sort];
    for (const std::size_t i : candidates(run)) {
      Outline* const outline = runs_.outline(i);
      if (outline == nullptr || !outline->context.declares(own.name, Tag::sort)) continue;
      const Sort& theirs = outline->model.sorts[outline->context.find(own.name)->id];
      bool is_same = theirs.size == own.size;
      for (std::size_t k = 0; is_same && k < theirs.size; ++k) {
        is_same = own.position(translated(theirs[k], outline->model.terms, model_.terms)) != none;
      }
      if (is_same) continue;
      throw Error(variable.span,
                  fmt::format("`{}` ranges over `{}`, which has other elements in the run `{}`",
                              variable.name, own.name, name_of(i)),
                  "make this a `define` in the run's model, and read that");
    }
  }

  bool is_fixed(ExprId id) const {
    const Expr& node = model_[id];
    return node.op != Op::variable && !depends_on_run(node.op) &&
           std::ranges::all_of(node.operands, [&](ExprId part) { return is_fixed(part); });
  }

  void check_bounds(const Expr& node) const {
    Time least = 0;
    for (const ExprId bound : std::span(node.operands).subspan(node.op >= Op::until ? 2 : 1)) {
      if (!is_fixed(bound)) continue;
      const Time time = evaluate_time(context_, bound);
      if (time < least) {
        throw Error(model_[bound].span,
                    time < 0 ? "a bound cannot be negative" : "this window ends before it starts",
                    time < 0 ? "to look back, use `once`, `historically` or `since`" : "");
      }
      least = time;
    }
  }

  Context& context_;
  Model& model_;
  const Runs& runs_;
  const Declaration& claim_;
  std::vector<ExprId>& own_reads_;
  std::set<std::tuple<ExprId, ExprId, bool>> seen_;
};

}  // namespace

void read_claim(Context& context, Declaration& claim) {
  Draft draft(context);
  const DraftId id = draft.claim(claim.statement());
  Typing typing(draft.finish());
  typing.infer_variables();
  const ExprId expr = claim.tag == Tag::measure ? typing.emit(id) : typing.formula(id);
  check_variables(draft);
  claim.id = static_cast<std::uint32_t>(context.claimed.size());
  const bool is_term = context.model[expr].type == Type::term;
  context.claimed.push_back({expr, draft.extent(id), is_term ? typing.sort_of(expr) : none});
}

std::vector<ExprId> add_claims(Context& context, const Runs& runs) {
  Model& model = context.model;
  std::vector<ExprId> own_reads;
  for (Declaration& claim : context.claims) {
    const Node& statement = claim.statement();
    context.attempt(statement.span, [&] {
      const ExprId drafted = context.claimed[context.need(claim).id].expr;
      Audit(context, runs, claim, own_reads).visit(drafted, none, true);
      const ExprId settled = settle_property(model, drafted);
      if (claim.tag == Tag::measure) {
        model.measures.push_back({claim.name, statement[1].text, settled, statement.span});
      } else {
        model.properties.push_back(
            {claim.name, statement[1].text, settled, claim.tag == Tag::refuted, statement.span});
      }
    });
  }
  return own_reads;
}

}  // namespace ensue::resolve
