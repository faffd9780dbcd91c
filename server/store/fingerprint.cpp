#include "store/fingerprint.h"

#include <fmt/core.h>

#include "core/text.h"
#include "sim/api/fingerprint.h"

namespace mobmind::store {

namespace {

// Embree chooses its code by instruction set, and each maker rounds reciprocals in its own way.
std::string cpu_class() {
#if defined(__x86_64__)
  const char* maker = __builtin_cpu_is("amd") ? "amd" : __builtin_cpu_is("intel") ? "intel" : "x86";
  if (__builtin_cpu_supports("avx512vl")) return fmt::format("{} avx512", maker);
  if (__builtin_cpu_supports("avx2")) return fmt::format("{} avx2", maker);
  if (__builtin_cpu_supports("avx")) return fmt::format("{} avx", maker);
  return fmt::format("{} {}", maker, __builtin_cpu_supports("sse4.2") ? "sse4.2" : "sse2");
#elif defined(__aarch64__)
  return "arm64";
#else
  return "other";
#endif
}

}  // namespace

Fingerprint fingerprint_with(std::uint64_t level_hash) {
  return {fmt::format("{} {}", MOBMIND_VERSION, build_fingerprint()), cpu_class(), level_hash};
}

std::string describe_change(const Fingerprint& recorded, const Fingerprint& present) {
  std::string text;
  const auto add = [&](const std::string& part) { text += (text.empty() ? "" : ", and ") + part; };
  if (recorded.build != present.build) {
    add(fmt::format("the build has changed from {} to {}", quote(recorded.build),
                    quote(present.build)));
  }
  if (recorded.cpu != present.cpu) {
    add(fmt::format("the CPU class has changed from {} to {}", quote(recorded.cpu),
                    quote(present.cpu)));
  }
  if (recorded.level != present.level) add("the level or its navmesh has changed");
  return text;
}

}  // namespace mobmind::store
