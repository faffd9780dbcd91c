#include "sim/event_text.h"

namespace mobmind::testing {

namespace {

template <class T>
void append(std::string& bytes, const T& value) {
  if constexpr (HasFields<T>) {
    std::apply([&](const auto&... field) { (append(bytes, field), ...); }, value.fields());
  } else if constexpr (std::is_same_v<T, Name>) {
    bytes += value.text();
  } else if constexpr (requires { value.begin(); }) {
    for (const auto& item : value) append(bytes, item);
  } else {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof(T));
  }
}

}  // namespace

std::string_view kind_of(const Event& event) {
  return std::visit([](const auto& body) { return body.kName; }, event.body);
}

std::string bytes_of(const Event& event) {
  std::string bytes(kind_of(event));
  append(bytes, event.entity);
  std::visit([&](const auto& body) { append(bytes, body); }, event.body);
  return bytes;
}

}  // namespace mobmind::testing
