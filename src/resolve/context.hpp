// What all statements share while a model is resolved: its one namespace, and its errors.
//
// The order of statements does not matter, so a declaration is worked out when it is first needed.
// One that has an error is broken, and whatever needs it gives up in silence: a slip is reported
// once.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/evaluator.hpp"
#include "resolve/program.hpp"
#include "resolve/sort_table.hpp"

namespace ensue::resolve {

/// Thrown to give up on something whose cause has been reported.
struct AlreadyReported {};

struct TooDeep : Error {
  explicit TooDeep(Span span);
};

struct Declaration {
  enum class Progress : std::uint8_t { waiting, started, done, broken };

  Tag tag;  ///< Of its statement. The step, `dt`, is declared by `time`.
  std::string name;
  /// One, or each case of a definition. None for the step of a model without `time`.
  std::vector<const Node*> statements;
  std::uint32_t id = none;  ///< Of the parameter, sort, state or claim.
  Progress progress = Progress::waiting;
  bool is_borrowed = false;  ///< From the file of a named run.

  const Node& statement() const { return *statements.front(); }
  bool is_state() const { return tag == Tag::state || tag == Tag::definition; }
};

/// How a parameter's value is chosen, and from what.
struct ParameterSource {
  SortId sort = none;         ///< If it names one.
  bool shapes_model = false;  ///< Its value has gone into something that is worked out here.
  const Node* set = nullptr;
  const Overrides::Assignment* typed = nullptr;  ///< After `--set`, or a run's `with`.
};

/// Of an expression once all that it shares is written out.
struct Extent {
  std::size_t size;
  std::size_t depth;
};

/// A property or measure, as others use it by name.
struct Claimed {
  ExprId expr;
  Extent extent;
  SortId sort;  ///< Of its values if they are terms, and otherwise `none`.
};

class Context {
 public:
  /// Gathers the names that the program declares.
  Context(Sources& files, const Program& read, Model& built);

  Sources& sources;
  const Program& program;
  Model& model;
  SortTable sorts;
  /// For constants: it was made before any variable.
  Evaluator evaluator;
  Diagnostics errors;

  std::deque<Declaration> declarations;
  Declaration step{Tag::time, "dt"};
  std::vector<ParameterSource> parameters;
  /// By state: a definition whose type is not yet known.
  std::vector<bool> untyped;
  /// Whether a sort takes any term, so that some names need no declaration.
  bool has_open_terms = false;

  /// Properties and measures. They have a namespace of their own.
  std::deque<Declaration> claims;
  std::vector<Claimed> claimed;
  /// The sort of the names of runs, once those have been read.
  SortId runs = none;
  /// Whether a run's file could not be read, so that any name may be declared there.
  bool lacks_a_run = false;
  /// Of borrowed parameters.
  std::vector<Value> borrowed_values;

  Declaration* find(const std::string& name);
  Declaration* find_claim(const std::string& name);
  /// It is broken until the caller has filled it in.
  Declaration& declare_borrowed(Tag tag, const Declaration& lent);
  bool declares(const std::string& name, Tag tag);
  /// Works it out, if that has not been done. Throws AlreadyReported if it is broken.
  const Declaration& need(Declaration& declaration, Span needed_at = {});
  /// Each after those that it mentions, cycles apart, so that `need` seldom has to recurse.
  std::vector<Declaration*> in_dependency_order();

  void declare_element(const std::string& name, std::size_t arity) {
    elements_[name].insert(arity);
  }
  /// Those of a sort from a file. One that looks like a variable, as `A` or `V1`, is left out:
  /// data must not change what a rule means.
  void declare_loaded_elements(SortId sort);
  const std::vector<SortId>& loaded_sorts() const { return loaded_sorts_; }
  void borrow_elements(const Context& lender);
  /// Whether some sort lists this name, with this many arguments.
  bool is_element(const Node& term) const;
  /// How many arguments sorts give it; nothing if none lists it.
  const std::set<std::size_t>* element_arities(const std::string& name) const;

  /// Of statements that say the same thing, the one that counts; null if there are none.
  const Node* outermost(const std::vector<const Statement*>& rivals, std::string_view what);

  /// Runs a step, and reports its Error, placing it at `span` if it has no place. Returns whether
  /// the step succeeded.
  bool attempt(Span span, const std::function<void()>& action);
  void report(const Error& error, Span span);
  /// Throws an Error for a name that is not known, or AlreadyReported if it has an excuse.
  [[noreturn]] void unknown(const Node& name, std::string message, std::string suggestion) const;
  /// The closest of `others` and the declarations of these kinds. After many errors it stops
  /// looking, since each search reads every name.
  std::string guess(const std::string& name, std::initializer_list<Tag> tags,
                    std::vector<std::string> others = {}) const;
  std::string guess_element(const std::string& name) const;

  /// Guards a recursion that input can make deep. Throws TooDeep past the limit.
  class Descent {
   public:
    Descent(Context& context, Span span);
    Descent(const Descent&) = delete;
    Descent& operator=(const Descent&) = delete;
    ~Descent() { --depth_; }

   private:
    std::size_t& depth_;
  };

  /// Takes out of the model, when it goes, all that was added since it was made.
  class Scratch {
   public:
    explicit Scratch(Model& model);
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

   private:
    Model& model_;
    std::size_t exprs_, variables_, states_, definitions_;
  };

 private:
  void declare(const Node& statement);
  void declare_claim(const Node& statement);
  void collect_mentions(const Node& node, std::vector<Declaration*>& mentioned);
  Error cycle_through(const Declaration& declaration, Span span) const;

  std::unordered_map<std::string, Declaration*> by_name_;
  std::unordered_map<std::string, Declaration*> claims_by_name_;
  std::vector<SortId> loaded_sorts_;
  std::unordered_map<std::string, std::set<std::size_t>> elements_;
  std::vector<const Declaration*> started_;
  std::size_t depth_ = 0;
};

/// "1 argument", "2 arguments".
std::string arguments_text(std::size_t count);

}  // namespace ensue::resolve
