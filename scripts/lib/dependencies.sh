# shellcheck shell=bash disable=SC2034
# The Debian packages that Mobmind needs, for the scripts and docker/Dockerfile alike.

compiler_packages=(g++ cmake ninja-build pkg-config)
# Not needed, but they make a second build much faster.
speed_packages=(ccache mold)

client_library_packages=(flatbuffers-compiler libasio-dev libflatbuffers-dev libssl-dev python3)
server_packages=(
  "${client_library_packages[@]}"
  libcli11-dev
  libcpp-httplib-dev
  libdraco-dev
  libembree-dev
  libfmt-dev
  libglm-dev
  libhwy-dev
  libicu-dev
  libmeshoptimizer-dev
  libnats-dev
  libpugixml-dev
  librecast-dev
  libspdlog-dev
  libtbb-dev
  libtomlplusplus-dev
  libwslay-dev
  libxxhash-dev
  libzstd-dev
  nlohmann-json3-dev
  prometheus-cpp-dev
  zlib1g-dev
)
test_packages=(
  libbullet-dev libgmock-dev libgtest-dev openssl procps python3 python3-flatbuffers
  python3-jsonschema
)
build_packages=(
  "${compiler_packages[@]}" "${speed_packages[@]}" "${server_packages[@]}" "${test_packages[@]}"
)

broker_packages=(nats-server)
node_packages=(ca-certificates nodejs npm)
browser_packages=(chromium)
editor_packages=(blender python3-numpy tiled)
# These are of Debian unstable, and are unpacked into the cache.
godot_packages=(godot libgl1 libgl1-mesa-dri libxcursor1 libxi6 libxinerama1 libxkbcommon0 libxrandr2)
lint_packages=(clang-format clang-tidy git shellcheck)
fuzz_packages=(clang libclang-rt-dev llvm)
deb_packages=(dpkg-dev file)
