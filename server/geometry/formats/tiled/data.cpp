#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "geometry/formats/common/encodings.h"
#include "geometry/formats/common/refusal.h"
#include "geometry/formats/common/scanning.h"
#include "geometry/formats/tiled/map.h"

namespace mobmind::formats {

namespace {

class TileList {
 public:
  explicit TileList(std::size_t count) : count_(count) {}

  void add(double id) {
    // Some tools write the flip bits as a sign.
    if (id < INT32_MIN || id > UINT32_MAX || id != std::floor(id)) refuse("{} is not a tile", id);
    if (ids_.size() == count_) refuse("there are more than the {} tiles that fit", count_);
    ids_.push_back(static_cast<std::uint32_t>(static_cast<std::int64_t>(id)));
  }

  std::vector<std::uint32_t> finish() && {
    if (ids_.size() < count_) refuse("the data is cut short: {} of {} tiles", ids_.size(), count_);
    return std::move(ids_);
  }

 private:
  std::size_t count_;
  std::vector<std::uint32_t> ids_;
};

void add_csv(const Node& data, TileList& tiles) {
  Lines lines(data.text(), data.line);
  try {
    while (const auto line = lines.next()) {
      for (std::string_view rest = trimmed(*line); !rest.empty();) {
        const std::size_t end = std::min(rest.find(','), rest.size());
        tiles.add(static_cast<double>(whole_number(trimmed(rest.substr(0, end)), "the tile")));
        rest.remove_prefix(std::min(end + 1, rest.size()));
      }
    }
  } catch (const InputFault& refusal) {
    throw InputFault(refusal.what(), lines.number());
  }
}

}  // namespace

std::vector<std::uint32_t> decode_tiles(const Node& layer, const Node& data, std::size_t count) {
  const std::string_view encoding = layer["encoding"].text();
  TileList tiles(count);
  if (!data.is<std::string>()) {
    for (const double id : data.numbers()) tiles.add(id);
  } else if (encoding == "csv") {
    add_csv(data, tiles);
  } else if (encoding == "base64") {
    const std::string bytes =
        decompress(layer["compression"].text(), decode_base64(data.text()), 4 * count);
    for (std::size_t i = 0; i < count; ++i) tiles.add(number_at<std::uint32_t>(bytes, 4 * i));
  } else {
    refuse("the encoding {} is not supported; use CSV or base64", quote(encoding));
  }
  return std::move(tiles).finish();
}

}  // namespace mobmind::formats
