#pragma once

// This header finds the lines, words and numbers of text files.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace mobmind::formats {

std::string_view trimmed(std::string_view text);
// Only ASCII letters change.
std::string lower_case(std::string_view text);

// This removes and returns the first word, which is empty at the end.
std::string_view take_word(std::string_view& text);

std::optional<double> try_number(std::string_view word);
// These two refuse anything else, and say what `what` should have been.
double finite_number(std::string_view word, std::string_view what);
std::int64_t whole_number(std::string_view word, std::string_view what);

// Lines end at LF, CRLF or CR.
class Lines {
 public:
  explicit Lines(std::string_view text, std::size_t first_number = 1)
      : rest_(text), number_(first_number - 1) {}

  std::optional<std::string_view> next();
  // This is the number of the line that was returned last.
  std::size_t number() const { return number_; }

 private:
  std::string_view rest_;
  std::size_t number_;
};

}  // namespace mobmind::formats
