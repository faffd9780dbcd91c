#pragma once

// A UnionFind holds sets that can be joined. Each set is named by its least member.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace mobmind {

class UnionFind {
 public:
  explicit UnionFind(std::size_t size) : parents_(size) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }
  void join(std::uint32_t a, std::uint32_t b) {
    a = find(a);
    b = find(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }
  // This numbers the sets from 0, and returns each member's number.
  std::vector<std::uint32_t> number(std::uint32_t& count) {
    std::vector<std::uint32_t> numbers(parents_.size());
    count = 0;
    for (std::uint32_t i = 0; i < numbers.size(); ++i) {
      numbers[i] = find(i) == i ? count++ : numbers[find(i)];
    }
    return numbers;
  }

 private:
  std::uint32_t find(std::uint32_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  std::vector<std::uint32_t> parents_;
};

}  // namespace mobmind
