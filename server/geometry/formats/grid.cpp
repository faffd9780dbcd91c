// This file reads Moving AI maps, and the same rows written in a world file.

#include "core/input_error.h"
#include "core/text.h"
#include "geometry/formats/common/cells.h"
#include "geometry/formats/common/level_limits.h"
#include "geometry/formats/common/refusal.h"
#include "geometry/formats/common/scanning.h"
#include "geometry/formats/readers.h"

namespace mobmind::formats {

namespace {

// Letters are looked up in a table, since searching a string for each of a million cells slows a
// start.
class Letters {
 public:
  constexpr explicit Letters(std::string_view letters) {
    for (const char letter : letters) has_[static_cast<unsigned char>(letter)] = true;
  }
  bool has(char letter) const { return has_[static_cast<unsigned char>(letter)]; }

 private:
  std::array<bool, 256> has_{};
};

constexpr Letters kFloor(".GS");
constexpr Letters kWall("@OT");
constexpr Letters kEveryCell(".@TGSOW");

// A side is 0 where the file does not say.
struct GridSize {
  std::size_t width = 0;
  std::size_t height = 0;
};

std::size_t read_side(std::string_view text, const std::string& key) {
  const std::int64_t side = whole_number(trimmed(text), key);
  if (side < 1 || side > static_cast<std::int64_t>(kMaxGridSide)) {
    refuse("{} {} is outside the limit of 1 to {} cells", key, side, kMaxGridSide);
  }
  return static_cast<std::size_t>(side);
}

GridSize read_header(Lines& lines) {
  GridSize size;
  while (auto line = lines.next()) {
    const std::string_view whole = *line;
    const std::string key = lower_case(take_word(*line));
    if (key == "width") {
      size.width = read_side(*line, key);
    } else if (key == "height") {
      size.height = read_side(*line, key);
    } else if (key == "map") {
      if (size.width == 0 || size.height == 0) refuse("`height` and `width` must precede `map`");
      return size;
    } else if (key.starts_with('{') || key.starts_with("//") || key == "version" ||
               key == "iwmap") {
      refuse(
          "this is a Quake map of brushes, not a Moving AI grid; export it from the editor as OBJ "
          "or glTF");
    } else if (key != "type" && !key.empty()) {
      refuse("expected `type`, `height`, `width` or `map` of a Moving AI map, not {}",
             quote(whole));
    }
  }
  refuse("the file ends before the line `map`");
}

void check_row(std::string_view row, std::size_t width) {
  for (std::size_t at = 0; at < row.size(); ++at) {
    if (kEveryCell.has(row[at])) continue;
    refuse("unknown cell {} in column {}; use . G S for floor, @ O T for walls and W for water",
           quote(first_character(row.substr(at))), at + 1);
  }
  if (row.size() != width)
    refuse("this row has {} cells, but the grid is {} wide", row.size(), width);
}

std::vector<std::string_view> read_body(Lines& lines, GridSize size) {
  std::vector<std::string_view> rows;
  while (const auto line = lines.next()) {
    const std::string_view row = trimmed(*line);
    if (row.empty()) continue;
    if (size.width == 0) size.width = row.size();
    if (size.width > kMaxGridSide || rows.size() == kMaxGridSide) {
      refuse("the grid is over the limit of {} cells a side", kMaxGridSide);
    }
    if (size.height != 0 && rows.size() == size.height) {
      refuse("there are more rows than the height of {}", size.height);
    }
    check_row(row, size.width);
    rows.push_back(row);
  }
  if (rows.size() < size.height) {
    refuse("the file is cut short: it has {} of {} rows", rows.size(), size.height);
  }
  if (rows.empty()) refuse("the grid has no rows");
  return rows;
}

void add_grid(const std::vector<std::string_view>& rows, LevelBuilder& level) {
  const CellArea area{0, 0, static_cast<int>(rows.front().size()), static_cast<int>(rows.size())};
  Cells floor(area);
  Cells walls(area);
  std::optional<Cells> water;
  for (int row = 0; row < area.rows; ++row) {
    for (int column = 0; column < area.columns; ++column) {
      floor.set(column, row, kFloor.has(rows[row][column]));
      walls.set(column, row, kWall.has(rows[row][column]));
      if (rows[row][column] == 'W') (water ? *water : water.emplace(area)).set(column, row);
    }
  }
  add_cells(floor, {{level.wall_layer(), std::move(walls)}}, true, level);
  if (water) add_special_ground(std::move(*water), level.water_layer(), level);
}

void read_grid(Lines lines, bool has_header, LevelBuilder& level) {
  std::vector<std::string_view> rows;
  try {
    rows = read_body(lines, has_header ? read_header(lines) : GridSize{});
  } catch (const InputFault& refusal) {
    throw InputError(level.name(), lines.number(), refusal.what());
  }
  add_grid(rows, level);
}

}  // namespace

void read_moving_ai(std::string_view text, LevelBuilder& level) {
  read_grid(Lines(text), true, level);
}

void read_rows(std::string_view text, std::size_t first_line, LevelBuilder& level) {
  read_grid(Lines(text, first_line == 0 ? 1 : first_line), false, level);
}

}  // namespace mobmind::formats
