#include "content/toml/toml_guard.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "content/toml/file_limits.h"
#include "core/input_error.h"
#include "core/text.h"
#include "geometry/formats/common/scanning.h"

namespace mobmind::content {

namespace {

constexpr std::size_t kLongestWord = 200;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

class Guard {
 public:
  Guard(std::string_view text, const std::string& file) : text_(text), file_(file) {}

  void scan() {
    check_how_it_was_saved();
    for (; at_ < text_.size(); ++at_) {
      const char c = text_[at_];
      if (c == '#') {
        at_ = std::min(text_.find('\n', at_), text_.size()) - 1;
        if (in_value_ && open_.ends_with('[')) check_quoted(true);
      } else if (c == '"' || c == '\'') {
        skip_string();
      } else if (c == '.') {
        if (++dots_ >= limits::kNesting) fail_over(limits::kNesting, "parts in one key");
      } else if (std::string_view("[]{}=,\n").find(c) != std::string_view::npos) {
        punctuation(c);
      } else if (c == ':' || c == '-') {
        check_not_date(c);
      } else if (c == '`') {
        fail(
            "TOML has no backticks; take away a Markdown fence, and put text between straight "
            "quotes");
      } else if (!is_ascii(c)) {
        fail_for_character();
      }
    }
  }

 private:
  char peek(std::size_t ahead) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }

  [[noreturn]] void fail(const std::string& cause) const {
    const std::string_view before = text_.substr(0, at_);
    const auto line = static_cast<std::size_t>(std::count(before.begin(), before.end(), '\n'));
    throw InputError(file_, line + 1, cause);
  }

  [[noreturn]] void fail_over(std::size_t limit, std::string_view what) const {
    fail(fmt::format("over the limit of {} {}", limit, what));
  }

  [[noreturn]] void fail_for_character() const {
    fail(fmt::format(
        "the character {} can only stand in a comment or in text; use plain spaces and minus "
        "signs, and put text and names between straight quotes",
        quote(first_character(text_.substr(at_)))));
  }

  void check_how_it_was_saved() {
    if (text_.find('\r') != std::string_view::npos && text_.find('\n') == std::string_view::npos)
      fail("its lines end in a lone carriage return; save it with LF or CRLF line ends");
    if (is_valid_utf8(text_)) return;
    while (is_valid_utf8(first_character(text_.substr(at_))))
      at_ += first_character(text_.substr(at_)).size();
    fail(fmt::format("the byte {} is not UTF-8; save the file as UTF-8",
                     quote(text_.substr(at_, 1))));
  }

  // This ends on the last quote. The parser stops at a string that is not closed.
  void skip_string() {
    const char mark = text_[at_];
    const bool is_long = peek(1) == mark && peek(2) == mark;
    for (at_ += is_long ? 3 : 1; at_ < text_.size(); ++at_) {
      if (text_[at_] == '\\' && mark == '"') {
        check_escape(is_long);
        ++at_;
      } else if (text_[at_] == mark && (!is_long || (peek(1) == mark && peek(2) == mark))) {
        while (is_long && peek(1) == mark) ++at_;
        return;
      }
    }
  }

  // A Windows path between double quotes is by far the commonest bad escape.
  void check_escape(bool is_long) const {
    const char letter = peek(1);
    const std::size_t digits = letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
    bool valid = std::string_view(is_long ? "btnfruU\"\\ \t\r\n" : "btnfruU\"\\").find(letter) !=
                 std::string_view::npos;
    for (std::size_t i = 0; i < digits; ++i)
      valid = valid && std::isxdigit(static_cast<unsigned char>(peek(2 + i))) != 0;
    if (!valid) fail(kBackslashAdvice);
    // The parser's test for white space also runs on what follows a backslash that ends a line.
    const std::size_t next = text_.find_first_not_of(" \t\r\n", at_ + 1);
    if (next != std::string_view::npos && !is_ascii(text_[next]))
      fail("only an ASCII character can follow a `\\` that ends a line; join the two lines");
  }

  // The parser would read on into a string as part of a number, and its test for white space is
  // undefined for some letters that are not ASCII.
  void check_number(std::size_t start) const {
    if (std::string_view("\"'[{").find(text_[start]) != std::string_view::npos) return;
    const std::string_view rest = text_.substr(start, kLongestWord);
    const std::size_t end = rest.find_first_of(" \t\r\n,]}#\"'");
    if (end != std::string_view::npos && (rest[end] == '"' || rest[end] == '\''))
      fail("a quote stands in the middle of a word or a number");
    // It takes ten characters with two dashes for a date, and asserts on what follows.
    const std::string_view word = rest.substr(0, end);
    if (word.size() == 10 && std::isalpha(word[0]) == 0 && word[4] == '-' && word[7] == '-')
      fail("no key takes a date or a time of day; times are numbers of seconds");
  }

  // This looks at the value that follows `=`, or the `[` or `,` of a list.
  void check_quoted(bool in_list) {
    const std::size_t start = text_.find_first_not_of(in_list ? " \t\r\n" : " \t", at_ + 1);
    if (start == std::string_view::npos || !is_ascii(text_[start])) return;
    check_number(start);
    const std::string_view rest = text_.substr(start, kLongestWord);
    if (std::isalpha(rest[0]) == 0 && !rest.starts_with("..") && !rest.starts_with("./") &&
        !rest.starts_with('/'))
      return;
    const std::string_view word = formats::trimmed(rest.substr(0, rest.find_first_of(",]}#\r\n")));
    const std::string_view first = word.substr(0, word.find_first_of(" \t"));
    if (first == "true" || first == "false" || first == "inf" || first == "nan") return;
    // A key that follows a list which was never closed is no value.
    if (word.find('=') != std::string_view::npos) return;
    at_ = start;
    const std::string lower = formats::lower_case(word);
    if (lower == "true" || lower == "yes" || lower == "on")
      fail(fmt::format("write `true` in place of `{}`", word));
    if (lower == "false" || lower == "no" || lower == "off")
      fail(fmt::format("write `false` in place of `{}`", word));
    std::string text(word);
    std::ranges::replace(text, '\\', '/');
    fail("text and names go between quotes: write " + quote(text));
  }

  // The parser asserts on a date that is cut short, and no key takes a whole one.
  void check_not_date(char c) const {
    const bool after_digit = in_value_ && at_ > 0 && is_digit(text_[at_ - 1]);
    if (after_digit && (c == ':' || (is_digit(peek(1)) && is_digit(peek(2)) && peek(3) == '-'))) {
      fail("no key takes a date or a time of day; times are numbers of seconds");
    }
    if (c == ':') fail("write `=` between a key and its value, not `:`");
  }

  void check_closing(char c) const {
    if (c == '\n' && open_.ends_with('{')) {
      fail(
          "a table in braces must end with `}` on the line where it starts; write it on one line, "
          "or as a section, such as [archetypes.ghoul.sight]");
    }
    // The parser asserts that a list holds no `}`.
    if (c == '}' && open_.ends_with('[')) fail("a `[` must be closed with `]`, not `}`");
  }

  void punctuation(char c) {
    check_closing(c);
    const bool in_header = open_.starts_with('[') && !in_value_;
    if (dots_ > 0 && (c == '=' || in_header) && ++dotted_keys_ > limits::kDottedKeysInFile) {
      fail_over(limits::kDottedKeysInFile, "dotted keys in one file");
    }
    dots_ = 0;
    if (c != '\n' && c != ']' && c != '}' && ++values_ > limits::kValuesInFile) {
      fail_over(limits::kValuesInFile, "values in one file");
    }
    if (c == '[' || c == '{') {
      open_ += c;
      if (open_.size() > limits::kNesting) fail_over(limits::kNesting, "levels of nesting");
      if (!in_value_ && c == '[') check_header();
    } else if ((c == ']' || c == '}') && !open_.empty()) {
      open_.pop_back();
    } else if (c == ',' && !open_.ends_with('[') && at_ > 0 && is_digit(text_[at_ - 1]) &&
               is_digit(peek(1))) {
      fail("a number takes a decimal point and no commas, as in 1500.5");
    } else if (open_.empty()) {
      in_value_ = c == '=' || (in_value_ && c != '\n');
    }
    const bool in_list = (c == '[' || c == ',') && open_.ends_with('[');
    if (in_value_ && (c == '=' || in_list)) check_quoted(in_list);
  }

  // The parser asserts that a key follows.
  void check_header() const {
    if (open_.size() == 1 && peek(1) == '[') return;
    std::size_t ahead = 1;
    while (peek(ahead) == ' ' || peek(ahead) == '\t') ++ahead;
    const char first = peek(ahead);
    if (is_ascii(first) && std::isalnum(first) == 0 &&
        std::string_view("_-\"'").find(first) == std::string_view::npos) {
      fail("a name must follow `[`, as in [level] or [[mobs]]");
    }
  }

  std::string_view text_;
  const std::string& file_;
  std::size_t at_ = 0;
  // These brackets are open.
  std::string open_;
  bool in_value_ = false;
  std::size_t dots_ = 0;
  std::size_t dotted_keys_ = 0;
  std::size_t values_ = 0;
};

}  // namespace

void guard_toml(std::string_view text, const std::string& file) { Guard(text, file).scan(); }

}  // namespace mobmind::content
