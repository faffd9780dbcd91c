#include "core/named.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/input_error.h"

namespace mobmind::named {

static_assert(std::endian::native == std::endian::little, "reals are stored as they lie in memory");

namespace {

constexpr int kMostNesting = 32;

std::vector<std::string_view> split_fields(std::string_view list) {
  std::vector<std::string_view> fields;
  while (!list.empty()) {
    const std::size_t end = std::min(list.find(','), list.size());
    std::string_view name = list.substr(0, end);
    list.remove_prefix(std::min(end + 1, list.size()));
    while (name.starts_with(' ')) name.remove_prefix(1);
    if (name.ends_with('_')) name.remove_suffix(1);
    fields.push_back(name);
  }
  return fields;
}

}  // namespace

void Writer::write(const std::string& text) {
  put(Tag::text, text.size());
  bytes_ += text;
}

void Writer::put(Tag tag, std::uint64_t number) {
  bytes_ += static_cast<char>(tag);
  for (; number >= 0x80; number >>= 7) bytes_ += static_cast<char>(number | 0x80);
  bytes_ += static_cast<char>(number);
}

void Writer::put_raw(Tag tag, const void* value, std::size_t size) {
  bytes_ += static_cast<char>(tag);
  bytes_.append(static_cast<const char*>(value), size);
}

void Writer::put_word(Tag tag, std::string_view word) {
  const auto known = std::find_if(words_.begin(), words_.end(), [&](std::string_view other) {
    return other.size() == word.size() && (other.data() == word.data() || other == word);
  });
  put(tag, known - words_.begin());
  if (known != words_.end()) return;
  words_.push_back(word);
  write(std::string(word));
}

void Reader::fail(std::string_view cause) {
  throw InputError("the stored data is malformed: " + std::string(cause));
}

void Reader::expect_end() const {
  if (!rest_.empty()) fail("it goes on past its end");
}

std::size_t Reader::find_field(const std::string_view* names, std::size_t count,
                               std::string_view name, std::size_t guess) {
  if (guess < count && names[guess] == name) return guess;
  return std::find(names, names + count, name) - names;
}

std::string_view Reader::take(std::uint64_t size) {
  if (size > rest_.size()) fail("it is cut short");
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return taken;
}

void Reader::expect(Tag tag) {
  if (take(1)[0] != static_cast<char>(tag)) fail("a field has the wrong type");
}

std::uint64_t Reader::number_after(Tag tag) {
  expect(tag);
  std::uint64_t number = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<std::uint8_t>(take(1)[0]);
    number |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return number;
  }
  fail("a number is too long");
}

std::size_t Reader::word_after(Tag tag) {
  const std::uint64_t index = number_after(tag);
  if (index > words_.size()) fail("it uses a name that it has not given");
  if (index == words_.size()) {
    const std::string_view text = take(number_after(Tag::text));
    words_.push_back({text, split_fields(text)});
  }
  return index;
}

void Reader::read_raw(Tag tag, void* value, std::size_t size) {
  expect(tag);
  std::memcpy(value, take(size).data(), size);
}

bool Reader::skip_none() {
  const bool is_none = rest_.starts_with(static_cast<char>(Tag::none));
  if (is_none) rest_.remove_prefix(1);
  return is_none;
}

void Reader::skip(int depth) {
  if (depth > kMostNesting) fail("it is nested too deeply");
  if (rest_.empty()) fail("it is cut short");
  std::uint64_t parts = 0;
  switch (const auto tag = static_cast<Tag>(rest_[0])) {
    case Tag::none:
      take(1);
      break;
    case Tag::whole:
      number_after(tag);
      break;
    case Tag::real:
      take(1 + sizeof(float));
      break;
    case Tag::wide_real:
      take(1 + sizeof(double));
      break;
    case Tag::text:
      take(number_after(tag));
      break;
    case Tag::point:
      take(1 + sizeof(Vec3));
      break;
    case Tag::list:
      parts = number_after(tag);
      break;
    case Tag::word:
      word_after(tag);
      break;
    case Tag::record:
      parts = words_[word_after(tag)].fields.size();
      break;
    case Tag::choice:
      word_after(tag);
      parts = 1;
      break;
    default:
      fail("a field has an unknown type");
  }
  for (; parts > 0; --parts) skip(depth + 1);
}

}  // namespace mobmind::named
