#include "content/schema/vocabulary.h"

#include <fmt/core.h>

#include "content/toml/file_limits.h"
#include "core/text.h"

namespace mobmind::content {

std::size_t NameList::add(std::string_view name) {
  return indices_.emplace(name, indices_.size()).first->second;
}

std::size_t NameList::index_of(const Node& name) const {
  if (allows_any_) return 0;
  const std::string& text = name.as_name();
  if (const auto found = indices_.find(text); found != indices_.end()) return found->second;
  std::vector<std::string_view> known;
  for (const auto& entry : indices_) known.push_back(entry.first);
  name.fail(fmt::format("unknown {} {}{}", kind_, quote(text), suggestion(text, known)));
}

std::uint32_t NameList::mask_of(const Node& names) const {
  std::uint32_t mask = 0;
  for (const Node& name : names.as_texts(limits::kListInArchetype)) mask |= 1U << index_of(name);
  return mask;
}

}  // namespace mobmind::content
