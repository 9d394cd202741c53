#include "engine/native/lower/level.hpp"

#include <functional>

namespace ensue::native {

Column Column::whole(VariableId bound, const Sort& sort) {
  Column column(bound, sort);
  column.is_whole_ = true;
  return column;
}

bool Column::is_uniform() const {
  return !is_whole_ && std::ranges::adjacent_find(places_, std::not_equal_to()) == places_.end() &&
         std::ranges::adjacent_find(values_, std::not_equal_to()) == values_.end();
}

std::span<const std::uint32_t> Column::places(std::size_t size, Places& room) const {
  if (places_.size() == size) return places_;
  room.resize(size);
  for (std::size_t position = 0; position < size; ++position) room[position] = place(position);
  return room;
}

Column Column::picked(std::span<const std::uint32_t> positions) const {
  Column picks(variable, *sort_);
  if (sort_->is_finite()) picks.places_.reserve(positions.size());
  for (const std::uint32_t position : positions) {
    sort_->is_finite() ? picks.add_place(place(position)) : picks.add((*this)[position]);
  }
  return picks;
}

const Column* Level::column_of(VariableId variable) const {
  const auto found = std::ranges::find(columns, variable, &Column::variable);
  if (found != columns.end()) return &*found;
  return outer == nullptr || carried.contains(variable) ? nullptr : outer->column_of(variable);
}

const Lowered* Level::carried_by(VariableId variable) const {
  if (const auto found = carried.find(variable); found != carried.end()) return &found->second;
  return outer == nullptr ? nullptr : outer->carried_by(variable);
}

Level& Level::owner(const VariableSet& variables, const Level* last) {
  const auto is_own = [&](VariableId variable) {
    return carried.contains(variable) ||
           std::ranges::find(columns, variable, &Column::variable) != columns.end();
  };
  if (outer == nullptr || this == last || std::ranges::any_of(variables, is_own)) return *this;
  return outer->owner(variables, last);
}

std::span<const std::uint32_t> Level::places_of(VariableId variable, Places& room) const {
  const auto own = std::ranges::find(columns, variable, &Column::variable);
  if (own != columns.end()) return own->places(size, room);
  const std::span around = outer->places_of(variable, room);
  if (row_starts.empty() && around.size() == size) return around;
  Places found(size, row_starts.empty() ? around[0] : 0);
  for (std::size_t row = 0; row + 1 < row_starts.size(); ++row) {
    std::fill(found.data() + row_starts[row], found.data() + row_starts[row + 1], around[row]);
  }
  return room = std::move(found);
}

Words Level::ranks_in(const Layout& layout, const Model& model,
                      std::span<const ExprId> arguments) const {
  Places room;
  return layout.ranks_of([&](std::size_t i) { return places_of(model[arguments[i]].ref, room); });
}

void Level::each(World& world, const VariableSet& variables,
                 absl::FunctionRef<void()> visit) const {
  absl::InlinedVector<const Column*, 4> needed;
  for (const Column& column : columns) {
    if (variables.contains(column.variable)) needed.push_back(&column);
  }
  std::size_t position = 0;
  std::size_t row = 0;
  const auto visit_row = [&] {
    std::size_t end = size;
    if (outer != nullptr && outer->scope == scope) end = position + 1;
    if (!row_starts.empty()) end = row_starts[++row];
    for (; position < end; ++position) {
      for (const Column* column : needed) world[column->variable] = (*column)[position];
      visit();
    }
  };
  if (outer == nullptr) return visit_row();
  outer->each(world, variables, visit_row);
}

Levels::Levels(Level& outer) { levels_.push_back({&outer, outer.scope, outer.size}); }

void Levels::enter(ScopeId scope, std::size_t size, std::vector<Column> columns, Words row_starts) {
  std::erase_if(columns, [&](const Column& column) {
    if (column.is_uniform()) bind(column, 0);
    return column.is_uniform();
  });
  levels_.push_back({&last(), scope, size, std::move(row_starts), std::move(columns)});
}

}  // namespace ensue::native
