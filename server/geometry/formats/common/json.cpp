#include <nlohmann/json.hpp>

#include "geometry/formats/common/document.h"
#include "geometry/formats/common/level_limits.h"
#include "geometry/formats/common/refusal.h"

namespace mobmind::formats {

namespace {

using Json = nlohmann::json;

// This holds the text to the limits before anything is built from it, and returns the line of each
// object, list, key and string, in order.
std::vector<std::uint32_t> survey(std::string_view text) {
  std::vector<std::uint32_t> lines;
  std::uint32_t line = 1;
  std::size_t depth = 0;
  std::size_t words = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"' || c == '{' || c == '[') lines.push_back(line);
    if (c == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
    } else if (c == '{' || c == '[') {
      if (++depth > kMaxNesting) {
        throw InputFault(fmt::format("nesting is over the limit of {} levels", kMaxNesting), line);
      }
    } else if (c == '}' || c == ']') {
      depth -= depth > 0 ? 1 : 0;
    } else if (c == 't' || c == 'f' || c == 'n') {
      ++words;
    } else if (ends_line(text, at)) {
      ++line;
    }
    if (lines.size() + words > kMaxDocumentValues) {
      refuse("more than the limit of {} keys and values", kMaxDocumentValues);
    }
  }
  return lines;
}

// The TreeMaker receives the parser's events.
class TreeMaker {
 public:
  explicit TreeMaker(std::string_view text) : text_(text), lines_(survey(text)) {}
  Node take() { return std::move(root_); }

  bool null() { return add_scalar(Node::Missing{}); }
  bool boolean(bool value) { return add_scalar(value); }
  bool number_integer(std::int64_t value) { return add_number(static_cast<double>(value)); }
  bool number_unsigned(std::uint64_t value) { return add_number(static_cast<double>(value)); }
  bool number_float(double value, const std::string&) { return add_number(value); }
  bool binary(Json::binary_t&) { return false; }
  bool start_object(std::size_t) { return open(Node::Table{}); }
  bool start_array(std::size_t) { return open(Node::List{}); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool string(std::string& value) {
    advance();
    return add_scalar(std::move(value));
  }

  bool key(std::string& name) {
    advance();
    key_ = std::move(name);
    return true;
  }

  bool parse_error(std::size_t position, const std::string&, const Json::exception& error) {
    std::size_t line = 1;
    for (std::size_t at = 0; at + 1 < std::min(position, text_.size()); ++at) {
      line += ends_line(text_, at) ? 1 : 0;
    }
    if (position > text_.size()) throw InputFault("the JSON is cut short", line);
    // The cause is in the library's words, without its codes and its raw copy of the input.
    std::string_view cause = error.what();
    const std::size_t start = cause.find(" - ");
    cause = start == std::string_view::npos ? "a number is too large" : cause.substr(start + 3);
    cause = cause.substr(0, cause.find("; last read"));
    const bool comma =
        !open_.empty() && open_.back()->is<Node::Table>() && cause.starts_with("unexpected number");
    throw InputFault(fmt::format("invalid JSON: {}{}", cause, comma ? "; a decimal comma?" : ""),
                     line);
  }

 private:
  using Content = decltype(Node::value);

  void advance() { line_ = next_ < lines_.size() ? lines_[next_++] : line_; }

  Node& add(Content content) {
    Node& value = open_.empty() ? root_ : open_.back()->children.emplace_back();
    value.value = std::move(content);
    value.line = line_;
    value.key = std::exchange(key_, {});
    return value;
  }

  bool add_scalar(Content content) {
    add(std::move(content));
    return true;
  }

  bool add_number(double number) {
    if (open_.empty() || !open_.back()->is<Node::List>()) return add_scalar(number);
    if (++packed_ > kMaxTiles) refuse("more than the limit of {} numbers", kMaxTiles);
    open_.back()->packed.push_back(number);
    return true;
  }

  bool open(Content kind) {
    advance();
    open_.push_back(&add(std::move(kind)));
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  std::string_view text_;
  std::vector<std::uint32_t> lines_;
  std::size_t next_ = 0;
  std::uint32_t line_ = 1;
  std::size_t packed_ = 0;
  std::string key_;
  Node root_;
  std::vector<Node*> open_;
};

}  // namespace

Node parse_json(std::string_view text) {
  if (text.size() > kMaxDocumentBytes) {
    refuse("the JSON has {} bytes, over the limit of {}", text.size(), kMaxDocumentBytes);
  }
  TreeMaker maker(text);
  Json::sax_parse(text.data(), text.data() + text.size(), &maker);
  Node root = maker.take();
  if (!root.is<Node::Table>()) refuse("the JSON must be one object");
  return root;
}

}  // namespace mobmind::formats
