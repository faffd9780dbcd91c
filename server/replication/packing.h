#pragma once

// A packer writes any struct that lists its fields with MOBMIND_FIELDS in the compact encoding of
// docs/compact-encoding.md, so a new event needs nothing here. The bytes do not depend on who will
// read them, which lets every client share them.

#include <optional>
#include <unordered_map>
#include <vector>

#include "replication/tables.h"
#include "sim/api/events.h"

namespace mobmind::replication {

using NameNumber = std::uint16_t;

// This numbers the names that one world has sent.
class NameTable {
 public:
  // It returns nothing once the table is full, and then the name is spelled out each time.
  std::optional<NameNumber> number_of(Name name);
  Name operator[](NameNumber number) const { return names_[number]; }
  std::size_t size() const { return names_.size(); }

 private:
  std::unordered_map<const char*, NameNumber> numbers_;
  std::vector<Name> names_;
};

// It appends the record that tells a client what a number stands for.
void define_name(std::vector<std::uint8_t>& bytes, NameNumber number, Name name);

class Packer {
 public:
  // It appends to `bytes`, and lists in `used` the names that a reader must know.
  Packer(NameTable& names, std::vector<std::uint8_t>& bytes, std::vector<NameNumber>& used)
      : names_(names), bytes_(bytes), used_(used) {}

  struct Head {
    std::uint8_t kind = 0;
    Subject subject = Subject::world;
    EntityId entity = kNoEntity;
    Slot slot = kNoSlot;
    bool adds_entity = false;
  };

  template <HasFields T>
  void write_event(const Head& head, const T& body) {
    const std::size_t start = begin_event(head);
    write_fields(body);
    end_sized(start);
  }

 private:
  using Centimetres = std::array<std::int64_t, 3>;

  // A point is written relative to those before it in the same table.
  struct Points {
    std::optional<Centimetres> first;
    std::array<std::optional<Centimetres>, 2> earliest;
    std::size_t count = 0;
  };

  // A reader holds the mask of a table's fields in a double.
  static constexpr std::size_t kMostFields = 49;

  template <HasFields T>
  static constexpr std::uint64_t kAngleFields = [] {
    std::uint64_t mask = 0;
    for (std::size_t i = 0; i < kFieldNames<T>.size(); ++i) {
      for (const char* angle : {"yaw", "from", "turning_to", "head", "torso", "pitch"}) {
        if (kFieldNames<T>[i] == angle) mask |= std::uint64_t{1} << i;
      }
    }
    return mask;
  }();

  template <class T>
  static bool is_given(const T& value) {
    if constexpr (requires { value.empty(); }) {
      return !value.empty();
    } else if constexpr (std::is_same_v<T, Vec3>) {
      return value != Vec3(0);
    } else if constexpr (HasFields<T>) {
      return true;
    } else {
      return static_cast<bool>(value);
    }
  }

  template <HasFields T>
  void write_fields(const T& table) {
    static_assert(kFieldNames<T>.size() <= kMostFields);
    std::uint64_t mask = 0;
    std::size_t index = 0;
    for_each_field(table, [&](std::string_view, const auto& field) {
      mask |= std::uint64_t{is_given(field)} << index++;
    });
    if (mask == 0) return;
    write_varint(mask);
    Points points;
    index = 0;
    for_each_field(table, [&]<class Field>(std::string_view, const Field& field) {
      const std::uint64_t bit = std::uint64_t{1} << index++;
      if ((mask & bit) == 0) return;
      if constexpr (std::is_same_v<Field, float>) {
        if constexpr (std::is_same_v<T, event::MoveTarget>) {
          if (&field == &table.speed) return write_float(rounded_speed(table));
        }
        (kAngleFields<T> & bit) != 0 ? write_angle(field) : write_float(field);
      } else if constexpr (!std::is_same_v<Field, bool>) {
        this->write(field, points);
      }
    });
  }

  template <class T>
  void write(const T& value, Points& points) {
    if constexpr (std::is_same_v<T, Vec3>) {
      write_point(value, points);
    } else if constexpr (std::is_same_v<T, float>) {
      write_float(value);
    } else if constexpr (std::is_same_v<T, std::uint64_t>) {
      write_id(value);
    } else if constexpr (std::is_signed_v<T>) {
      write_signed(value);
    } else if constexpr (std::is_scalar_v<T>) {
      write_varint(static_cast<std::uint64_t>(value));
    } else if constexpr (std::is_same_v<T, Name> || std::is_same_v<T, std::string>) {
      write_text(value);
    } else if constexpr (HasFields<T>) {
      const std::size_t start = begin_sized();
      write_fields(value);
      end_sized(start);
    } else if constexpr (detail::IsList<T>) {
      write_varint(value.size());
      for (const auto& item : value) write(item, points);
    } else {
      write(*value, points);
    }
  }

  static float rounded_speed(const event::MoveTarget& move);
  std::size_t begin_event(const Head& head);
  std::size_t begin_sized();
  void end_sized(std::size_t start);
  void write_varint(std::uint64_t value);
  void write_signed(std::int64_t value);
  void write_id(std::uint64_t id);
  void write_float(float value);
  void write_angle(float degrees);
  void write_point(Vec3 point, Points& points);
  void write_text(Name name);
  void write_text(std::string_view text);

  NameTable& names_;
  std::vector<std::uint8_t>& bytes_;
  std::vector<NameNumber>& used_;
  // What belongs to no entity is seldom sent, so it is not rounded.
  bool is_exact_ = false;
};

}  // namespace mobmind::replication
