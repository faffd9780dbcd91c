#pragma once

// This header lists the keys of conditions, selectors, multipliers, rules and groups.

#include "content/schema/keys.h"

namespace mobmind::content {

// This says whose a list of rules or actions is, which decides its triggers and what it leaves out.
enum class Holder : std::uint8_t { mob, skill, ground_skill, group, region, world };

void condition_keys(Keys& keys, Condition& condition);
void selector_keys(Keys& keys, Selector& selector);
void multiplier_keys(Keys& keys, Multipliers& multiply);
void group_keys(Keys& keys, Group& group);
// A rule has the same keys whoever holds it, but not the same triggers.
std::vector<Key> describe_rule(Holder holder);

// These add a key whose inner keys the reference lists once, in a table of their own.
Key& condition_key(Keys& keys, std::optional<Condition>& field, std::string_view meaning);
Key& multiply_key(Keys& keys, Multipliers& field, std::string_view meaning);
Key& rules_key(Keys& keys, std::vector<Rule>& field, Holder holder, std::string_view meaning);

// A selector is a table, or one of four words. Both readers throw InputError.
std::span<const std::string_view> selector_words();
bool is_selector(const Node& node);
Selector read_selector(const Node& node, Vocabulary& names);
// A region's rules are given its name.
std::vector<Rule> read_rule_list(const Node& list, Holder holder, Vocabulary& names,
                                 std::string_view region = {});

}  // namespace mobmind::content
