#include "core/name.h"

#include <functional>
#include <mutex>
#include <set>

namespace mobmind {

Name::Name(std::string_view text) {
  if (text.empty()) return;
  static std::mutex mutex;
  static auto* const kept = new std::set<std::string, std::less<>>();
  const std::lock_guard lock(mutex);
  const auto found = kept->find(text);
  text_ = &*(found != kept->end() ? found : kept->emplace(text).first);
}

}  // namespace mobmind
