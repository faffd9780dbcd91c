// The helpers for commands and requests are generated, and this is what they are written with.

#include "mobmind/commands.h"

namespace mobmind::client {

namespace {

using Builder = flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

// This stands for a struct field that may be absent, for the length of one call.
template <class Struct>
struct Field {
  operator const Struct*() const { return value ? &*value : nullptr; }

  std::optional<Struct> value;
};

template <class Struct, class Scalar>
Field<Struct> wrap(std::optional<Scalar> value) {
  return value ? Field<Struct>{Struct(*value)} : Field<Struct>{};
}

// write() turns each argument into what flatc's Create function takes.
template <class Scalar>
requires std::is_scalar_v<Scalar> Scalar write(Builder&, Scalar value) { return value; }

Field<wire::Vec3> write(Builder&, Vec3 at) { return {wire::Vec3(at.x, at.y, at.z)}; }

Offset<flatbuffers::String> write(Builder& builder, const std::string& text) {
  return builder.CreateString(text);
}

Offset<wire::WorldCommand> write(Builder& builder, const Command& command) {
  return wire::CreateWorldCommand(builder, command.kind, command.write(builder));
}

template <class Value>
auto write(Builder& builder, const std::optional<Value>& value) {
  return value ? write(builder, *value) : decltype(write(builder, *value)){};
}

template <class Item>
auto write(Builder& builder, const std::vector<Item>& items) {
  if constexpr (std::is_same_v<Item, Vec3>) {
    std::vector<wire::Vec3> points;
    for (const Vec3& at : items) points.emplace_back(at.x, at.y, at.z);
    return builder.CreateVectorOfStructs(points);
  } else {
    std::vector<decltype(write(builder, items[0]))> written;
    written.reserve(items.size());
    for (const Item& item : items) written.push_back(write(builder, item));
    return builder.CreateVector(written);
  }
}

}  // namespace

#include "mobmind_helpers.inc"

Request<void> request::step_to(Tick tick) { return step(0, tick); }

}  // namespace mobmind::client
