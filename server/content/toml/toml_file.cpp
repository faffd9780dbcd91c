#include "content/toml/toml_file.h"

#include <toml++/toml.h>

#include <algorithm>

#include "content/toml/toml_guard.h"
#include "core/text.h"
#include "geometry/formats/common/level_files.h"

namespace mobmind::content {

namespace {

// An odd key is quoted, so that an error stays one readable line.
std::string path_to(const std::string& table, std::string_view key) {
  const std::string quoted = quote(key);
  const bool plain = !key.empty() && quoted.size() == key.size() + 2;
  return (table.empty() ? "" : table + ".") + (plain ? std::string(key) : quoted);
}

void convert(const toml::node& from, Node& to);

void add_child(Node& parent, const toml::node& from, std::string_view key, std::string path) {
  Node& child = parent.children.emplace_back();
  child.key = key;
  child.path = std::move(path);
  child.file = parent.file;
  child.line = from.source().begin.line;
  child.last_line = from.source().end.line;
  convert(from, child);
}

void convert_table(const toml::table& from, Node& to) {
  std::vector<std::pair<const toml::key*, const toml::node*>> entries;
  for (const auto& entry : from) entries.emplace_back(&entry.first, &entry.second);
  std::stable_sort(entries.begin(), entries.end(), [](const auto& a, const auto& b) {
    return a.second->source().begin < b.second->source().begin;
  });
  to.children.reserve(entries.size());
  for (const auto& [key, value] : entries) {
    add_child(to, *value, key->str(), path_to(to.path, key->str()));
  }
}

void convert(const toml::node& from, Node& to) {
  if (const toml::table* table = from.as_table()) {
    convert_table(*table, to);
  } else if (const toml::array* list = from.as_array()) {
    to.value = Node::List{};
    to.children.reserve(list->size());
    for (const toml::node& item : *list) add_child(to, item, {}, to.path);
  } else if (const auto* flag = from.as_boolean()) {
    to.value = flag->get();
  } else if (const auto* whole = from.as_integer()) {
    to.value = whole->get();
  } else if (const auto* real = from.as_floating_point()) {
    to.value = real->get();
  } else if (const auto* text = from.as_string()) {
    to.value = text->get();
  } else {
    to.fail("no key takes a date or a time of day");
  }
}

}  // namespace

std::string read_text_file(const std::filesystem::path& file, std::size_t most_bytes) {
  try {
    return as_utf8(formats::read_from_disk(file, most_bytes));
  } catch (const InputFault& refusal) {
    throw InputError(file.string(), 0, refusal.what());
  }
}

Node parse_toml(std::string_view text, const std::string& file) {
  guard_toml(text, file);
  Node root;
  root.file = std::make_shared<const std::string>(file);
  try {
    convert(toml::parse(text), root);
  } catch (const toml::parse_error& error) {
    throw InputError(file, error.source().begin.line, std::string(error.description()));
  }
  return root;
}

std::filesystem::path file_named_by(const Node& name) {
  constexpr std::size_t kMostBytes = 4096;
  const std::string& text = name.as_text(kMostBytes);
  if (text.empty()) name.fail("must not be empty");
  std::filesystem::path file;
  try {
    file = formats::beside(*name.file, text);
  } catch (const InputFault& refusal) {
    name.fail(refusal.what());
  }
  std::error_code error;
  if (!is_regular_file(file, error)) {
    // In "levels\town.glb", TOML reads a tab.
    if (text.find_first_of("\b\t\n\f\r") != std::string::npos) name.fail(kBackslashAdvice);
    if (text.size() > 2 && text[1] == ':' && (text[2] == '\\' || text[2] == '/')) {
      name.fail(quote(text) +
                " is on a Windows drive; write the path from this file's folder, as in "
                "\"levels/town.glb\"");
    }
    name.fail("cannot open " + file.string() + ": " + (error ? error.message() : "not a file"));
  }
  return file;
}

}  // namespace mobmind::content
