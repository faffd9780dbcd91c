#pragma once

// It writes any struct that lists its fields with MOBMIND_FIELDS as a FlatBuffers table. Field n of
// the struct is field n of the table, so the schema must list the same fields in the same order,
// with zero defaults. tests/network/schema_test.cpp holds the two together.

#include <flatbuffers/flatbuffers.h>

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/math.h"
#include "core/name.h"
#include "core/reflect.h"

namespace mobmind::replication {

using Builder = flatbuffers::FlatBufferBuilder;
using TableOffset = flatbuffers::Offset<void>;

template <HasFields T>
TableOffset write_table(Builder& builder, const T& object);

namespace detail {

template <class T>
inline constexpr bool kIsInline = std::is_scalar_v<T> || std::is_same_v<T, Vec3>;
template <class T>
inline constexpr bool kIsInline<std::optional<T>> = kIsInline<T>;

inline TableOffset write_child(Builder& builder, std::string_view text) {
  return builder.CreateString(text.data(), text.size()).Union();
}

inline TableOffset write_child(Builder& builder, Name name) {
  return write_child(builder, name.text());
}

template <HasFields T>
TableOffset write_child(Builder& builder, const T& object) {
  return write_table(builder, object);
}

template <HasFields T>
TableOffset write_child(Builder& builder, const std::optional<T>& object) {
  return object ? write_table(builder, *object) : TableOffset();
}

template <HasFields T>
TableOffset write_child(Builder& builder, const std::shared_ptr<const T>& object) {
  return object ? write_table(builder, *object) : TableOffset();
}

template <class List>
concept IsList = !std::is_convertible_v<List, std::string_view> && requires(List list) {
  list.data();
};

template <IsList List>
TableOffset write_child(Builder& builder, const List& list) {
  using Item = typename List::value_type;
  if constexpr (std::is_same_v<Item, Vec3>) {
    static_assert(sizeof(Vec3) == 12 && FLATBUFFERS_LITTLEENDIAN);
    return builder.CreateVectorOfStructs(list.data(), list.size()).Union();
  } else if constexpr (std::is_scalar_v<Item>) {
    return builder.CreateVector(list).Union();
  } else {
    std::vector<TableOffset> items;
    items.reserve(list.size());
    for (const Item& item : list) items.push_back(write_child(builder, item));
    return builder.CreateVector(items).Union();
  }
}

template <class T>
void add_inline(Builder& builder, flatbuffers::voffset_t field, const T& value) {
  if constexpr (std::is_same_v<T, Vec3>) {
    builder.AddStruct(field, &value);
  } else if constexpr (sizeof(T) == 1) {
    builder.AddElement<std::uint8_t>(field, static_cast<std::uint8_t>(value), 0);
  } else {
    builder.AddElement<T>(field, value, 0);
  }
}

// The schema wraps an optional scalar in a struct, which is written even when it holds 0.
template <class T>
void add_inline(Builder& builder, flatbuffers::voffset_t field, const std::optional<T>& value) {
  if (value) builder.AddStruct(field, &*value);
}

}  // namespace detail

template <HasFields T>
TableOffset write_table(Builder& builder, const T& object) {
  std::array<TableOffset, kFieldNames<T>.size()> children{};
  flatbuffers::voffset_t index = 0;
  for_each_field(object, [&]<class Field>(std::string_view, const Field& field) {
    if constexpr (!detail::kIsInline<Field>) children[index] = detail::write_child(builder, field);
    ++index;
  });
  // A door is `present` by default, since it once had no such field, so a false must be written.
  if constexpr (requires { object.present; }) builder.ForceDefaults(!object.present);
  const flatbuffers::uoffset_t start = builder.StartTable();
  index = 0;
  for_each_field(object, [&]<class Field>(std::string_view, const Field& field) {
    if constexpr (detail::kIsInline<Field>) {
      detail::add_inline(builder, flatbuffers::FieldIndexToOffset(index), field);
    } else {
      builder.AddOffset(flatbuffers::FieldIndexToOffset(index), children[index]);
    }
    ++index;
  });
  if constexpr (requires { object.present; }) builder.ForceDefaults(false);
  return builder.EndTable(start);
}

}  // namespace mobmind::replication
