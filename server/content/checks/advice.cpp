#include "content/checks/advice.h"

#include <fmt/core.h>

#include "content/toml/file_limits.h"

namespace mobmind::content {

void Advice::add(const Node& node, const std::string& text) {
  if (!is_full()) warnings_.emplace(*node.file, node.line, node.path + ": " + text);
}

bool Advice::is_full() const { return warnings_.size() == limits::kWarnings; }

std::vector<std::string> Advice::lines() const {
  std::vector<std::string> lines;
  for (const auto& [file, line, text] : warnings_)
    lines.push_back(Origin{file, line}.describe(text));
  if (is_full()) lines.push_back(fmt::format("only {} such warnings are given", limits::kWarnings));
  return lines;
}

std::vector<std::string> advise_on_file(const InPlay& play) {
  Advice advice;
  advise_on_values(play, advice);
  advise_on_names(play, advice);
  advise_on_conditions(play, advice);
  advise_on_script(play, advice);
  return advice.lines();
}

}  // namespace mobmind::content
