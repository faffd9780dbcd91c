#pragma once

// A forked process sees its parent's memory as it stood, and the kernel copies only the pages that
// the parent then changes. That lets a large world tick on while its checkpoint is made.

#include <functional>
#include <string>

namespace mobmind::store {

// It starts `compute` in a child process, which has no other thread and no open file. The function
// that it returns waits for the result, and throws ArchiveError. That function is empty if the
// kernel refuses to fork. The calling thread must outlive the child.
std::function<std::string()> compute_in_child(const std::function<std::string()>& compute);

}  // namespace mobmind::store
