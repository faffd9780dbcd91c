# shellcheck shell=bash
# Installs what a script lacks. Source this file; everything it says goes to standard error.

mobmind_cache=${MOBMIND_CACHE_DIR:-${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/mobmind}

say() {
  printf '%s\n' "$*" >&2
}

# die MESSAGE [STATUS]
die() {
  say "error: $1"
  exit "${2:-1}"
}

have() {
  command -v "$1" >/dev/null
}

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status} ' "$1" 2>/dev/null) =~ (^| )installed ]]
}

# need_packages DEBIAN_NAME...
need_packages() {
  if ! have apt-get || ! have dpkg-query; then
    say "This system has no apt. Going on as if it had the equivalents of: $*"
    return 0
  fi

  local package missing=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  if ((EUID != 0)); then
    have sudo || die "packages are missing. As root, run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  say "Installing with apt: ${missing[*]}"
  # One broken source fails the update, though the packages may well come from another.
  "${apt[@]}" update >&2 || say "apt-get update failed; trying the package lists that are here."
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null ||
    die "could not install: ${missing[*]}"
}

# need_conda_tools NAME[=VERSION]...
# Puts programs from conda-forge on PATH. Returns 1, having said why, if the caller must skip the
# work that needs them. Under CI=true an install that was possible and failed ends the script.
need_conda_tools() {
  local spec prefix
  for spec in "$@"; do
    prefix=$mobmind_cache/conda/${spec//[^A-Za-z0-9._-]/-}
    [[ -e $prefix/.complete ]] || install_conda_tool "$spec" "$prefix" || return 1
    activate_conda_prefix "$prefix"
  done
}

install_conda_tool() {
  local spec=$1 prefix=$2 installer
  if ! installer=$(command -v micromamba || command -v mamba); then
    say "Skipping what needs $spec: it comes from conda-forge, and micromamba is not on PATH."
    say "To include it, install micromamba (see the Mamba project's manual) and run this again."
    return 1
  fi

  say "Installing from conda-forge into $prefix: $spec"
  mkdir -p "${prefix%/*}"
  (
    flock 9 # Checkouts share the cache.
    [[ -e $prefix/.complete ]] && exit 0
    rm -rf "$prefix"
    "$installer" create --yes --quiet --prefix "$prefix" \
      --override-channels --channel conda-forge "$spec" >&2 && touch "$prefix/.complete"
  ) 9>"$prefix.lock" && return 0

  [[ ${CI:-} == true ]] && die "could not install $spec from conda-forge"
  say "Skipping what needs $spec: it could not be installed from conda-forge."
  return 1
}

# Some packages, such as dotnet-sdk, are found only through their activation scripts.
activate_conda_prefix() {
  local CONDA_PREFIX=$1 script -
  set +u
  export PATH=$CONDA_PREFIX/bin:$PATH
  for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do
    # shellcheck source=/dev/null
    if [[ -e $script ]]; then source "$script"; fi
  done
}
