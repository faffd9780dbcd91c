#include "geometry/sight/ray_scene.h"

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include <fmt/core.h>

#include <cstring>
#include <stdexcept>

namespace mobmind {
namespace {

// Embree's own ray masks are a build option that some distributions leave off.
void skip_unmasked_layers(const RTCFilterFunctionNArguments* args) {
  const auto* layers = static_cast<const std::uint8_t*>(args->geometryUserPtr);
  for (unsigned i = 0; i < args->N; ++i) {
    if (args->valid[i] == 0) continue;
    const std::uint8_t layer = layers[RTCHitN_primID(args->hit, args->N, i)];
    if ((RTCRayN_mask(args->ray, args->N, i) >> layer & 1) == 0) args->valid[i] = 0;
  }
}

template <class T>
void copy_buffer(RTCGeometry geometry, RTCBufferType type, RTCFormat format,
                 const std::vector<T>& items) {
  void* buffer = rtcSetNewGeometryBuffer(geometry, type, 0, format, sizeof(T), items.size());
  if (buffer != nullptr) std::memcpy(buffer, items.data(), items.size() * sizeof(T));
}

// This returns false for a segment that nothing can block, or that Embree must not be given.
bool aim(RTCRay& ray, Vec3 from, Vec3 to, LayerMask mask) {
  constexpr float kLargest = 1e15F;
  const Vec3 along = to - from;
  const float length = glm::length(along);
  if (!(length > 2 * kRayEndGap && length < kLargest && glm::length(from) < kLargest)) return false;
  const float gap = kRayEndGap / length;
  ray = {from.x, from.y, from.z, gap, along.x, along.y, along.z, 0, 1 - gap, mask, 0, 0};
  return true;
}

}  // namespace

struct RayScene::Embree {
  std::unique_ptr<RTCDeviceTy, decltype(&rtcReleaseDevice)> device{nullptr, rtcReleaseDevice};
  std::unique_ptr<RTCSceneTy, decltype(&rtcReleaseScene)> scene{nullptr, rtcReleaseScene};
  std::vector<std::uint8_t> layers;
  LayerMask used_layers = 0;

  void throw_if_failed() const {
    const RTCError error = rtcGetDeviceError(device.get());
    if (error == RTC_ERROR_NONE) return;
    throw std::runtime_error(fmt::format("Embree failed with error {}", static_cast<int>(error)));
  }
};

RayScene::RayScene(const Mesh& mesh) : embree_(std::make_unique<Embree>()) {
  if (mesh.triangles.empty()) return;
  Embree& embree = *embree_;
  embree.layers = mesh.layers;
  for (const std::uint8_t layer : mesh.layers) embree.used_layers |= LayerMask{1} << layer;

  embree.device.reset(rtcNewDevice(nullptr));
  embree.throw_if_failed();
  embree.scene.reset(rtcNewScene(embree.device.get()));
  // Otherwise a ray can slip through the edge that two triangles share.
  rtcSetSceneFlags(embree.scene.get(), RTC_SCENE_FLAG_ROBUST);

  RTCGeometry geometry = rtcNewGeometry(embree.device.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
  copy_buffer(geometry, RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, mesh.vertices);
  copy_buffer(geometry, RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, mesh.triangles);
  rtcSetGeometryMask(geometry, ~0U);
  const bool several_layers = (embree.used_layers & (embree.used_layers - 1)) != 0;
  if (several_layers) {
    rtcSetGeometryUserData(geometry, embree.layers.data());
    rtcSetGeometryOccludedFilterFunction(geometry, skip_unmasked_layers);
    rtcSetGeometryIntersectFilterFunction(geometry, skip_unmasked_layers);
  }
  rtcCommitGeometry(geometry);
  rtcAttachGeometry(embree.scene.get(), geometry);
  rtcReleaseGeometry(geometry);
  rtcCommitScene(embree.scene.get());
  embree.throw_if_failed();
}

RayScene::~RayScene() = default;

bool RayScene::clear(Vec3 from, Vec3 to, LayerMask mask) const {
  RTCRay ray;
  if ((mask & embree_->used_layers) == 0 || !aim(ray, from, to, mask)) return true;
#if RTC_VERSION_MAJOR >= 4
  rtcOccluded1(embree_->scene.get(), &ray);
#else
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  rtcOccluded1(embree_->scene.get(), &context, &ray);
#endif
  return ray.tfar >= 0;
}

std::optional<Sight::Obstacle> RayScene::first_obstacle(Vec3 from, Vec3 to, LayerMask mask) const {
  RTCRayHit query{};
  if ((mask & embree_->used_layers) == 0 || !aim(query.ray, from, to, mask)) return {};
  query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
#if RTC_VERSION_MAJOR >= 4
  rtcIntersect1(embree_->scene.get(), &query);
#else
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  rtcIntersect1(embree_->scene.get(), &context, &query);
#endif
  if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID) return {};
  return Sight::Obstacle{from + (to - from) * query.ray.tfar, embree_->layers[query.hit.primID]};
}

}  // namespace mobmind
