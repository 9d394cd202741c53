#include "engine/native/kernel/slices.hpp"

#include <numeric>

#include "engine/native/kernel/simplify.hpp"

namespace ensue::native {
namespace {

/// Rows are sorted only among so many, so that neighbours stay near each other in the cache.
constexpr std::size_t sorting_window = 1024;
/// A hub pads the other seven rows of its slice. Past this, vectors would gain nothing.
constexpr std::size_t most_growth = 2;

using Positions = LongVector<std::uint32_t>;

struct Slices {
  Positions rows;  ///< In their new order.
  Words starts = {};
  Words ends = {};
  std::size_t size = 0;
};

// The longest row of a window comes first, so that the first lane of a vector says when to stop.
Slices arrange(std::span<const Word> row_starts) {
  const std::size_t count = row_starts.size() - 1;
  const auto length = [&](std::size_t row) { return row_starts[row + 1] - row_starts[row]; };
  Slices slices{Positions(count)};
  for (std::size_t first = 0; first < count; first += sorting_window) {
    const std::size_t end = std::min(first + sorting_window, count);
    Positions next;  // By length.
    for (std::size_t row = first; row < end; ++row) {
      next.resize(std::max(next.size(), length(row) + 1));
      ++next[length(row)];
    }
    std::exclusive_scan(next.rbegin(), next.rend(), next.rbegin(), first);
    for (std::size_t row = first; row < end; ++row) slices.rows[next[length(row)]++] = row;
  }
  for (std::size_t first = 0; first < count; first += lanes) {
    for (std::size_t turn = first; turn < first + lanes; ++turn) {
      slices.starts.push_back(slices.size + turn - first);
      slices.ends.push_back(slices.size + (turn < count ? lanes * length(slices.rows[turn]) : 0));
    }
    slices.size = slices.ends[first];
  }
  return slices;
}

// The last of the words stands for all that follow it.
Words picked(std::span<const Word> words, const Positions& positions) {
  Words picks(positions.size());
  std::ranges::transform(positions, picks.begin(), [&](std::size_t position) {
    return words[std::min(position, words.size() - 1)];
  });
  return picks;
}

const Words* fixed_words(const Kernel& kernel, const Node& node) {
  if (node.code != Code::load || !kernel.arrays[node.word].bounds) return nullptr;
  return &kernel.arrays[node.word].contents;
}

class Slicer {
 public:
  Slicer(Kernel kernel, std::vector<bool> is_live, ScopeId rows, Slices slices)
      : nodes_(std::move(kernel.nodes)),
        is_live_(std::move(is_live)),
        builder_(std::move(kernel)),
        kernel_(builder_.kernel()),
        rows_(rows),
        parent_(kernel_.scopes[rows].parent),
        atoms_(loop_of_atoms()),
        order_(std::move(slices.rows)),
        renamed_(nodes_.size(), nothing) {
    find_places(slices);
    sorted_ = kernel_.scopes.size();
    kernel_.scopes.push_back({root, order_.size()});
    sliced_ = kernel_.scopes.size();
    const ArrayId starts = builder_.fixed_array(Rep::integer, std::move(slices.starts));
    const ArrayId ends = builder_.fixed_array(Rep::integer, std::move(slices.ends));
    kernel_.scopes.push_back(
        {sorted_, slices.size, starts, ends, kernel_.scopes[rows].longest_row});
    Words turns(order_.size());
    for (std::size_t turn = 0; turn < order_.size(); ++turn) turns[order_[turn]] = turn;
    turn_ = builder_.column(parent_, Rep::integer, std::move(turns));
    row_ = builder_.column(sorted_, Rep::integer, {order_.begin(), order_.end()});
  }

  Kernel run() {
    for (Line& line : kernel_.lines) {
      if (line.scope != atoms_) continue;
      line.scope = sliced_;
      if (line.first.size() > 1) line.first = picked(line.first, sources_);
    }
    // Columns are copied only when asked for, as many of them turn out not to be needed.
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      if (is_live_[id] && nodes_[id].code > Code::load) renamed(id);
    }
    for (Line& line : kernel_.lines) line.fed = is_live_[line.fed] ? renamed(line.fed) : no;
    for (Store& output : kernel_.outputs) {
      output.value = renamed(output.value);
      if (builder_[output.value].scope == sliced_) move_shared(output.array);
    }
    kernel_.fault = renamed(kernel_.fault);
    return std::move(kernel_);
  }

 private:
  const Words& row_starts() const {
    return kernel_.arrays[kernel_.scopes[rows_].row_starts].contents;
  }
  bool moves(ScopeId scope) const { return scope == rows_ || scope == atoms_; }

  // A loop that the rows read in its own order, and that has no rows itself; or `nothing`.
  ScopeId loop_of_atoms() const {
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      const Node& node = nodes_[id];
      if (!is_live_[id] || node.scope != rows_ || node.code != Code::gather) continue;
      const ScopeId source = nodes_[node.operands[0]].scope;
      if (nodes_[node.operands[1]].code == Code::position &&
          kernel_.scopes[source].parent == root &&
          kernel_.scopes[source].size == kernel_.scopes[rows_].size &&
          std::ranges::count(kernel_.scopes, source, &Scope::parent) == 0) {
        return source;
      }
    }
    return nothing;
  }

  // Padding stands for an entry of its slice, so that whatever it looks up is there.
  void find_places(const Slices& slices) {
    const Words& starts = row_starts();
    Positions places(starts.back());
    sources_.resize(slices.size);
    for (std::size_t turn = 0; turn < slices.starts.size(); ++turn) {
      const std::size_t longest = turn / lanes * lanes;
      std::size_t place = slices.starts[turn];
      for (; place < slices.ends[turn]; place += lanes) {
        sources_[place] = starts[order_[turn]] + ((place - slices.starts[turn]) / lanes);
        places[sources_[place]] = place;
      }
      for (; place < slices.ends[longest]; place += lanes) sources_[place] = sources_[place - 1];
    }
    places_ = std::make_shared<const Positions>(std::move(places));
  }

  NodeId renamed(NodeId id) {
    if (renamed_[id] == nothing) renamed_[id] = rewritten(nodes_[id]);
    return renamed_[id];
  }

  NodeId rewritten(Node node) {
    if (node.code == Code::gather) return rewritten_gather(node);
    if (node.code == Code::fold && moves(node.word)) return rewritten_fold(node);
    if (node.code <= Code::line && moves(node.scope)) return moved(node);
    for (NodeId& operand : node.operands) {
      if (operand != nothing) operand = moves(node.scope) ? in_slices(operand) : renamed(operand);
    }
    return builder_.remake(node);
  }

  NodeId in_slices(NodeId id) {
    return nodes_[id].scope == parent_ ? of_own_row(renamed(id)) : renamed(id);
  }

  NodeId of_own_row(NodeId value) {
    const NodeId sorted = builder_.gather(value, row_);
    if (builder_[sorted].scope == root) return sorted;
    return builder_.add({.code = Code::repeat,
                         .rep = builder_[sorted].rep,
                         .scope = sliced_,
                         .operands = {sorted, nothing, nothing, nothing, nothing}});
  }

  NodeId moved(Node node) {
    if (node.code == Code::position) {
      return builder_.column(sliced_, node.rep, {sources_.begin(), sources_.end()});
    }
    if (const Words* const words = fixed_words(kernel_, node)) {
      return builder_.column(sliced_, node.rep, picked(*words, sources_));
    }
    if (node.code == Code::load) move_shared(node.word);
    node.scope = sliced_;
    return builder_.add(node);
  }

  void move_shared(ArrayId array) {
    kernel_.arrays[array].size = sources_.size();
    kernel_.arrays[array].places = places_;
  }

  bool is_own_row(const Node& index) const {
    const Words* const words = fixed_words(kernel_, index);
    const Words& starts = row_starts();
    for (std::size_t row = 0; words != nullptr && row < order_.size(); ++row) {
      const std::span entries(words->data() + starts[row], words->data() + starts[row + 1]);
      if (std::ranges::count(entries, row) != std::ssize(entries)) return false;
    }
    return words != nullptr;
  }

  NodeId rewritten_gather(const Node& node) {
    const auto [source, index] = std::pair(node.operands[0], node.operands[1]);
    const bool is_moving = moves(node.scope);
    if (is_moving && nodes_[source].scope == parent_ && moves(nodes_[index].scope) &&
        is_own_row(nodes_[index])) {
      return of_own_row(renamed(source));
    }
    if (nodes_[source].scope != atoms_) {
      return builder_.gather(renamed(source), is_moving ? in_slices(index) : renamed(index));
    }
    if (is_moving && nodes_[index].code == Code::position) return renamed(source);
    const NodeId place = place_of(is_moving ? in_slices(index) : renamed(index));
    return builder_.gather(renamed(source), place);
  }

  // Where the atom at this position now lies.
  NodeId place_of(NodeId position) {
    const Positions& places = *places_;
    const Node node = builder_[position];
    if (const Words* const fixed = fixed_words(kernel_, node)) {
      Words words = *fixed;
      for (Word& word : words) word = places[word];
      return builder_.column(node.scope, Rep::integer, std::move(words));
    }
    return builder_.gather(builder_.column(atoms_, Rep::integer, {places.begin(), places.end()}),
                           position);
  }

  NodeId rewritten_fold(const Node& node) {
    const NodeId term = in_slices(node.operands[1]);
    const bool is_total = node.word == atoms_;
    if (is_total && (is_serial(node) || node.fold == Fold::lane_sum)) {
      const NodeId in_order = builder_.gather(term, place_of(builder_.position(atoms_)));
      return builder_.fold(node.fold, atoms_, yes, in_order);
    }
    const NodeId breaks = node.operands[2] == nothing ? nothing : in_slices(node.operands[2]);
    const NodeId by_row = builder_.fold(node.fold, sliced_, yes, term, breaks);
    return is_total ? builder_.fold(node.fold, sorted_, yes, by_row)
                    : builder_.gather(by_row, turn_);
  }

  std::vector<Node> nodes_;
  std::vector<bool> is_live_;
  Builder builder_;
  Kernel& kernel_;
  ScopeId rows_;
  ScopeId parent_;
  ScopeId atoms_;
  ScopeId sorted_ = root;  ///< The parent's positions, in the order of the slices.
  ScopeId sliced_ = root;
  Positions order_;
  Positions sources_;                        ///< By position in the slices: the one that it had.
  std::shared_ptr<const Positions> places_;  ///< The other way round.
  NodeId row_ = nothing;                     ///< At each sorted position, the parent's,
  NodeId turn_ = nothing;                    ///< and the other way round.
  std::vector<NodeId> renamed_;
};

bool is_always_walked(const Kernel& kernel, const std::vector<bool>& is_live, ScopeId rows) {
  for (NodeId id = 0; id < kernel.nodes.size(); ++id) {
    const Node& node = kernel.nodes[id];
    if (!is_live[id] || node.code != Code::fold || node.word != rows) continue;
    const NodeId guard = node.operands[0];
    if (guard == yes || fixed_words(kernel, kernel.nodes[guard]) != nullptr) return true;
  }
  return false;
}

}  // namespace

Kernel with_sliced_rows(Kernel kernel) {
  const std::size_t scopes = kernel.scopes.size();
  for (ScopeId rows = 1; rows < scopes; ++rows) {
    const Scope scope = kernel.scopes[rows];
    const Scope parent = kernel.scopes[scope.parent];
    if (parent.size <= most_resident || parent.parent != root ||
        std::ranges::count(kernel.scopes, rows, &Scope::parent) > 0) {
      continue;
    }
    std::vector<bool> is_live = live_nodes(kernel);
    if (!is_always_walked(kernel, is_live, rows)) continue;
    Slices slices = arrange(kernel.arrays[scope.row_starts].contents);
    if (slices.size > most_growth * scope.size) continue;
    kernel = Slicer(std::move(kernel), std::move(is_live), rows, std::move(slices)).run();
  }
  return kernel;
}

}  // namespace ensue::native
