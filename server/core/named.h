#pragma once

// This header stores any struct that has MOBMIND_FIELDS. The stored form carries the names of
// fields and enum values, each once, so a later release passes over what it no longer has and
// defaults the rest.

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/math.h"
#include "core/reflect.h"

namespace mobmind {

namespace named {

// A tag opens each value. The numbers are part of the format.
enum class Tag : std::uint8_t {
  none,
  whole,
  real,
  wide_real,
  text,
  point,
  list,
  word,
  record,
  choice
};

class Writer {
 public:
  std::string take() { return std::move(bytes_); }

  template <std::integral T>
  void write(T value) {
    put(Tag::whole, static_cast<std::uint64_t>(value));
  }
  void write(float value) { put_raw(Tag::real, &value, sizeof value); }
  void write(double value) { put_raw(Tag::wide_real, &value, sizeof value); }
  void write(const Vec3& value) { put_raw(Tag::point, &value, sizeof value); }
  void write(const std::string& text);

  template <NamedEnum T>
  void write(T value) {
    // A value out of range is stored as a word that no reader knows.
    put_word(Tag::word,
             static_cast<std::size_t>(value) < kValueNames<T>.size() ? name_of(value) : "?");
  }
  template <class T>
  void write(const std::optional<T>& value) {
    if (value) return write(*value);
    bytes_ += static_cast<char>(Tag::none);
  }
  template <class T>
  void write(const std::vector<T>& items) {
    put(Tag::list, items.size());
    for (const T& item : items) write(item);
  }
  template <HasFields T>
  void write(const T& record) {
    put_word(Tag::record, T::kFieldList);
    std::apply([&](const auto&... field) { (write(field), ...); }, record.fields());
  }
  template <class... Choices>
  void write(const std::variant<Choices...>& choice) {
    std::visit([&](const auto& chosen) { write_chosen(chosen); }, choice);
  }

 private:
  template <class T>
  void write_chosen(const T& chosen) {
    put_word(Tag::choice, T::kName);
    if constexpr (HasFields<T>) {
      write(chosen);
    } else {
      bytes_ += static_cast<char>(Tag::none);
    }
  }

  void put(Tag tag, std::uint64_t number);
  void put_raw(Tag tag, const void* value, std::size_t size);
  // This writes the word's number, and its text the first time. The text must be a constant.
  void put_word(Tag tag, std::string_view word);

  std::string bytes_;
  std::vector<std::string_view> words_;
};

// The reader throws InputError for anything that is cut short or of the wrong type.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}
  void expect_end() const;

  template <std::integral T>
  void read(T& value) {
    const std::uint64_t stored = number_after(Tag::whole);
    value = static_cast<T>(stored);
    if (static_cast<std::uint64_t>(value) != stored) fail("a number is too large");
  }
  void read(float& value) { read_raw(Tag::real, &value, sizeof value); }
  void read(double& value) { read_raw(Tag::wide_real, &value, sizeof value); }
  void read(Vec3& value) { read_raw(Tag::point, &value, sizeof value); }
  void read(std::string& text) { text = take(number_after(Tag::text)); }

  template <NamedEnum T>
  void read(T& value) {
    value = value_named<T>(words_[word_after(Tag::word)].text).value_or(value);
  }
  template <class T>
  void read(std::optional<T>& value) {
    value.reset();
    if (!skip_none()) read(value.emplace());
  }
  template <class T>
  void read(std::vector<T>& items) {
    items.clear();
    for (std::uint64_t left = number_after(Tag::list); left > 0; --left) read(items.emplace_back());
  }
  template <HasFields T>
  void read(T& record) {
    const std::size_t shape = word_after(Tag::record);
    for (std::size_t stored = 0; stored < words_[shape].fields.size(); ++stored) {
      const std::size_t own = find_field(kFieldNames<T>.data(), kFieldNames<T>.size(),
                                         words_[shape].fields[stored], stored);
      std::size_t index = 0;
      const bool known = std::apply(
          [&](auto&... field) { return ((index++ == own && (read(field), true)) || ...); },
          record.fields());
      if (!known) skip();
    }
  }
  template <class... Choices>
  void read(std::variant<Choices...>& choice) {
    const std::string_view name = words_[word_after(Tag::choice)].text;
    if (!((name == Choices::kName && (read_chosen(choice.template emplace<Choices>()), true)) ||
          ...)) {
      fail("it holds something that this release does not know");
    }
  }

 private:
  struct Word {
    std::string_view text;
    std::vector<std::string_view> fields;
  };

  template <class T>
  void read_chosen(T& chosen) {
    if constexpr (HasFields<T>) {
      read(chosen);
    } else {
      skip();
    }
  }

  [[noreturn]] static void fail(std::string_view cause);
  static std::size_t find_field(const std::string_view* names, std::size_t count,
                                std::string_view name, std::size_t guess);
  std::string_view take(std::uint64_t size);
  void expect(Tag tag);
  std::uint64_t number_after(Tag tag);
  std::size_t word_after(Tag tag);
  void read_raw(Tag tag, void* value, std::size_t size);
  bool skip_none();
  void skip(int depth = 0);

  std::string_view rest_;
  std::vector<Word> words_;
};

}  // namespace named

template <class T>
std::string encode_named(const T& value) {
  named::Writer writer;
  writer.write(value);
  return writer.take();
}

template <class T>
T decode_named(std::string_view bytes) {
  named::Reader reader(bytes);
  T value{};
  reader.read(value);
  reader.expect_end();
  return value;
}

}  // namespace mobmind
