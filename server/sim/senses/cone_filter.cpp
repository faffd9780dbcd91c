#include "sim/senses/cone_filter.h"

#include <cstring>

// Highway compiles the rest of this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/senses/cone_filter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace mobmind::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class Tag, class Mask>
HWY_INLINE std::uint64_t bits_of(Tag tag, Mask mask) {
  std::uint8_t bytes[8] = {};
  hn::StoreMaskBits(tag, mask, bytes);
  return bytes[0] | (hn::Lanes(tag) > 8 ? std::uint64_t{bytes[1]} << 8 : 0);
}

ConeBits filter_cone_vector(const Cone& cone, const ConePoints& points, float* distances_squared) {
  const hn::CappedTag<float, kConePadding> tag;
  ConeBits bits;
  for (std::size_t i = 0; i < points.count; i += hn::Lanes(tag)) {
    const auto x = hn::Sub(hn::LoadU(tag, points.x + i), hn::Set(tag, cone.apex.x));
    const auto y = hn::Sub(hn::LoadU(tag, points.y + i), hn::Set(tag, cone.apex.y));
    const auto z = hn::Sub(hn::LoadU(tag, points.z + i), hn::Set(tag, cone.apex.z));
    const auto square = hn::Add(hn::Add(hn::Mul(x, x), hn::Mul(y, y)), hn::Mul(z, z));
    hn::StoreU(square, tag, distances_squared + i);

    const auto ahead =
        hn::Add(hn::Mul(x, hn::Set(tag, cone.forward.x)), hn::Mul(z, hn::Set(tag, cone.forward.y)));
    const auto faced =
        hn::Or(hn::Gt(hn::Mul(ahead, hn::Abs(ahead)),
                      hn::Mul(hn::Set(tag, cone.cosine * std::abs(cone.cosine)), square)),
               hn::Eq(square, hn::Zero(tag)));
    const auto in_radius = hn::Le(square, hn::Set(tag, cone.radius_squared));
    bits.in_cone |= bits_of(tag, hn::And(faced, in_radius)) << i;
    bits.in_range |= bits_of(tag, hn::Le(square, hn::Set(tag, cone.range_squared))) << i;
  }
  const std::uint64_t real =
      points.count < kConeBatch ? (std::uint64_t{1} << points.count) - 1 : ~std::uint64_t{0};
  return {bits.in_range & real, bits.in_cone & real};
}

}  // namespace mobmind::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mobmind {

HWY_EXPORT(filter_cone_vector);

ConeBits filter_cone(const Cone& cone, const ConePoints& points, float* distances_squared) {
  return HWY_DYNAMIC_DISPATCH(filter_cone_vector)(cone, points, distances_squared);
}

}  // namespace mobmind
#endif
