#pragma once

// These macros name the fields of a struct and the values of an enum once, where they are defined.
// JSON lines, script commands and validation all walk these lists.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

// This goes inside a struct, after its members: MOBMIND_FIELDS(target, reason).
#define MOBMIND_FIELDS(...)                                    \
  static constexpr std::string_view kFieldList = #__VA_ARGS__; \
  auto fields() { return std::tie(__VA_ARGS__); }              \
  auto fields() const { return std::tie(__VA_ARGS__); }

// This goes at namespace scope: MOBMIND_ENUM(Stance, standing, crouching). A trailing underscore,
// which keywords need, is not part of the name.
#define MOBMIND_ENUM(Type, ...)                   \
  enum class Type : std::uint8_t { __VA_ARGS__ }; \
  constexpr std::string_view value_list(Type) { return #__VA_ARGS__; }

namespace mobmind {

namespace detail {

constexpr std::size_t count_names(std::string_view list) {
  std::size_t count = list.empty() ? 0 : 1;
  for (const char c : list) count += c == ',' ? 1 : 0;
  return count;
}

template <std::size_t Count>
constexpr std::array<std::string_view, Count> split_names(std::string_view list) {
  std::array<std::string_view, Count> names{};
  std::size_t begin = 0;
  for (std::string_view& name : names) {
    while (list[begin] == ' ') ++begin;
    std::size_t end = begin;
    while (end < list.size() && list[end] != ',') ++end;
    name = list.substr(begin, end - begin - (list[end - 1] == '_' ? 1 : 0));
    begin = end + 1;
  }
  return names;
}

}  // namespace detail

template <class T>
concept HasFields = requires {
  T::kFieldList;
};

template <class T>
concept NamedEnum = std::is_enum_v<T> && requires(T value) {
  value_list(value);
};

template <HasFields T>
inline constexpr auto kFieldNames =
    detail::split_names<detail::count_names(T::kFieldList)>(T::kFieldList);

template <NamedEnum T>
inline constexpr auto kValueNames =
    detail::split_names<detail::count_names(value_list(T{}))>(value_list(T{}));

// This is one record with the fields of several, so that each can stand beside its own code.
template <HasFields... Parts>
struct Joined : Parts... {
  static constexpr auto kText = [] {
    std::array<char, ((Parts::kFieldList.size() + 2) + ...)> text{};
    std::size_t used = 0;
    for (const std::string_view list : {Parts::kFieldList...}) {
      for (const char letter : list) text[used++] = letter;
      text[used++] = ',';
      text[used++] = ' ';
    }
    return text;
  }();
  static constexpr std::string_view kFieldList{kText.data(), kText.size() - 2};
  auto fields() { return std::tuple_cat(Parts::fields()...); }
  auto fields() const { return std::tuple_cat(Parts::fields()...); }
};

template <class... Parts, class Visit>
void for_each_part(Joined<Parts...>& joined, Visit&& visit) {
  (visit(static_cast<Parts&>(joined)), ...);
}

// This calls visit(name, field) for each field, in order.
template <class T, class Visit>
void for_each_field(T& object, Visit&& visit) {
  std::apply(
      [&](auto&... field) {
        [[maybe_unused]] std::size_t index = 0;
        (visit(kFieldNames<std::remove_const_t<T>>[index++], field), ...);
      },
      object.fields());
}

template <NamedEnum T>
constexpr std::string_view name_of(T value) {
  return kValueNames<T>[static_cast<std::size_t>(value)];
}

template <NamedEnum T>
constexpr std::optional<T> value_named(std::string_view name) {
  for (std::size_t i = 0; i < kValueNames<T>.size(); ++i) {
    if (kValueNames<T>[i] == name) return static_cast<T>(i);
  }
  return std::nullopt;
}

}  // namespace mobmind
