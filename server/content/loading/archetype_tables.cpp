#include "content/loading/archetype_tables.h"

#include <fmt/core.h>

#include <algorithm>

#include "content/toml/file_limits.h"

namespace mobmind::content {

namespace {

// This returns the archetype's table, merged over those of its ancestors.
Node inherit(const Node& table, std::span<const Node> all, const NameList& archetypes) {
  std::vector<const Node*> chain{&table};
  while (const Node* extends = chain.back()->find("extends")) {
    const Node& parent = all[archetypes.index_of(*extends)];
    if (std::find(chain.begin(), chain.end(), &parent) != chain.end()) {
      std::string cycle;
      for (const Node* link : chain) cycle += link->key + " -> ";
      extends->fail("the archetypes form a cycle: " + cycle + parent.key);
    }
    if (chain.size() > limits::kExtendsDepth) {
      extends->fail(fmt::format("over the limit of {} ancestors", limits::kExtendsDepth));
    }
    chain.push_back(&parent);
  }
  Node merged;
  merged.key = table.key;
  for (auto link = chain.rbegin(); link != chain.rend(); ++link) merge_into(merged, **link);
  return merged;
}

std::size_t count_values(const Node& node) {
  std::size_t count = 1;
  for (const Node& child : node.children) count += count_values(child);
  return count;
}

void check_first_mode(const Node& first, std::span<const Node> modes) {
  if (first.text().empty()) return;
  NameList own("mode");
  for (const Node& mode : modes) own.add(mode.key);
  own.index_of(first);
}

ArchetypeTable merge_mode(const Node& archetype, const Node& mode) {
  for (const std::string_view key : {"extends", "mode", "modes"}) {
    if (mode[key]) mode[key].fail("is a key of the archetype, and not of one of its modes");
  }
  ArchetypeTable merged{archetype, mode.key, mode.find("rules") != nullptr};
  merge_into(merged.table, mode);
  return merged;
}

}  // namespace

std::vector<ArchetypeTable> merge_archetypes(const Outline& outline, const NameList& archetypes) {
  const std::span<const Node> written = definitions_of(outline.archetypes, limits::kArchetypes);
  std::vector<ArchetypeTable> merged(written.size());
  // A short file could otherwise fill the memory with copies of one long list.
  std::size_t values = 0;
  const auto count = [&](const Node& table) {
    if ((values += count_values(table)) <= limits::kValuesInArchetypes) return;
    table.fail(fmt::format(
        "over the limit of {} values in all archetypes and modes, with those that they inherit",
        limits::kValuesInArchetypes));
  };
  for (std::size_t index = 0; index < written.size(); ++index) {
    const Node whole = inherit(written[index], written, archetypes);
    count(whole);
    const std::span<const Node> modes = definitions_of(whole.find("modes"), limits::kModes);
    check_first_mode(whole["mode"], modes);
    Node plain = whole;
    std::erase_if(plain.children, [](const Node& child) { return child.key == "modes"; });
    for (const Node& mode : modes) {
      if (merged.size() == written.size() + limits::kModesInWorld)
        mode.fail(fmt::format("over the limit of {} modes in one world", limits::kModesInWorld));
      count(merged.emplace_back(merge_mode(plain, mode)).table);
    }
    merged[index].table = std::move(plain);
  }
  return merged;
}

}  // namespace mobmind::content
