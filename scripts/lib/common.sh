# shellcheck shell=bash
# What the scripts share. Sourcing it turns on strict mode and moves to the top of the checkout.

set -euo pipefail

script_file=$(realpath "$0")
# shellcheck disable=SC2034
caller_dir=$PWD
cd "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../.."

source scripts/lib/packages.sh
source scripts/lib/dependencies.sh

export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export CTEST_PARALLEL_LEVEL=${CTEST_PARALLEL_LEVEL:-$(nproc)}

# A script's help is the comment at its top.
print_help() {
  sed -n '2,/^[^#]/s/^# \?//p' "$script_file"
}

usage_error() {
  print_help >&2
  say ""
  die "$1" 2
}

help_if_asked() {
  local argument
  for argument in "$@"; do
    if [[ $argument == -h || $argument == --help ]]; then
      print_help
      exit 0
    fi
  done
}

# configure PRESET
configure() {
  need_packages "${build_packages[@]}"
  cmake --preset "$1" >/dev/null
}

# build PRESET [TARGET...]
build() {
  local preset=$1
  shift
  configure "$preset"
  cmake --build --preset "$preset" --target "${@:-all}" >&2
}

have_recent_node() {
  have node && have npm && (($(node --print 'parseInt(process.versions.node)') >= 18))
}

need_node_modules() {
  if ! have_recent_node; then
    need_packages "${node_packages[@]}"
    # An older one may come earlier on PATH than Debian's.
    have_recent_node || PATH=/usr/bin:$PATH
    have_recent_node || die "Node.js 18 or later is needed, with npm"
  fi
  if ! cmp --silent package-lock.json node_modules/.installed-lock; then
    say "Installing the npm packages of package-lock.json into node_modules"
    npm ci --no-audit --no-fund --no-update-notifier >&2 || return
    cp package-lock.json node_modules/.installed-lock
  fi
}

# The tests start brokers of their own, on free ports, and never use the package's service.
need_broker() {
  PATH=$PATH:/usr/sbin
  have nats-server && return
  need_packages "${broker_packages[@]}"
  say "Debian may have started a nats-server service on 127.0.0.1:4222. Mobmind does not use it."
  say "To turn it off: systemctl disable --now nats-server"
}

build_inspector() {
  local page=build/share/mobmind/inspector/index.html stamp=build/inspector.stamp
  local inputs=(client_sample/inspector protocol/{schema,codegen,typescript} package*.json tsconfig*.json)
  if [[ -f $page && -f $stamp && -z $(find "${inputs[@]}" -newer $stamp -print -quit) ]]; then
    return
  fi
  need_node_modules && say "Building the inspector" && npm run --silent build >&2 && touch $stamp
}

# Ends a part of run_parts that cannot run here.
skip() {
  exit 77
}

# run_parts PREFIX PART...
# Runs each function PREFIX_PART even if an earlier one fails, so that one run shows every fault.
run_parts() {
  local prefix=$1 part status started passed=() skipped=() failed=()
  shift
  for part in "$@"; do
    declare -F "${prefix}_$part" >/dev/null || usage_error "there is no part called '$part'"
  done
  for part in "$@"; do
    say "== $prefix: $part"
    started=$SECONDS
    # Bash ignores `set -e` in anything that runs as the condition of `if` or `||`.
    set +e
    (
      set -e
      "${prefix}_$part"
    )
    status=$?
    set -e
    case $status in
      0) passed+=("$part") ;;
      77) skipped+=("$part") ;;
      *) failed+=("$part") ;;
    esac
    say "== $prefix: $part took $((SECONDS - started)) s"
  done
  ((${#failed[@]} == 0)) || die "$prefix failed in: ${failed[*]}"
  say "== $prefix passed: ${passed[*]:-nothing}${skipped:+; SKIPPED: ${skipped[*]}}"
}
