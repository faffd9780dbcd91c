#pragma once

// A Name is text from a world file (an archetype, a skill, a line of dialogue) that is kept once
// for the life of the process. An event can carry it to any thread, past any reload, for the price
// of a pointer.

#include <string>
#include <string_view>

namespace mobmind {

// A Name must never be made from text that a client sent, since its memory is not given back.
class Name {
 public:
  Name() = default;
  explicit Name(std::string_view text);

  std::string_view text() const { return text_ != nullptr ? *text_ : std::string_view(); }
  bool empty() const { return text_ == nullptr; }
  bool operator==(const Name&) const = default;

 private:
  const std::string* text_ = nullptr;
};

}  // namespace mobmind
