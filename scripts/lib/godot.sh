# shellcheck shell=bash disable=SC2154
# Finds Godot 4, or unpacks Debian's. Source this file after common.sh.

# Sets GODOT. Returns 1, having said why, if the caller must skip the work that needs it.
need_godot() {
  GODOT=${GODOT:-$(command -v godot4 || command -v godot || true)}
  if [[ -z $GODOT ]]; then
    local folder=$mobmind_cache/godot
    mkdir -p "$mobmind_cache"
    (
      flock 9 # Checkouts share the cache.
      [[ -d $folder ]] || unpack_godot "$folder" >&2
    ) 9>"$folder.lock" || true
    GODOT=$folder/godot
  fi
  export GODOT
  [[ $("$GODOT" --headless --version 2>/dev/null) == 4.* ]] && return 0
  say "Skipping what needs Godot 4: set GODOT to its program, or put it on PATH as godot."
  return 1
}

# Debian 12 has only Godot 3. This takes the one of Debian unstable, with every library that it
# needs, through package lists of its own. So it needs no root and leaves the system alone.
unpack_godot() {
  local folder=$1 work=$1.partial package
  have apt-get || return 1
  say "Unpacking Godot from Debian unstable into $folder"
  rm -rf "$work"
  mkdir -p "$work"/{lists/partial,parts,archives/partial,unpacked/root}
  touch "$work/status"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list"
    -o "Dir::Etc::SourceParts=$work/parts" -o "Dir::State::Lists=$work/lists"
    -o "Dir::State::Status=$work/status" -o "Dir::Cache=$work" -o Debug::NoLocking=true
    -o "APT::Sandbox::User=$(id -un)")
  # shellcheck disable=SC2016 # This is apt's variable.
  apt-get indextargets --no-release-info --format 'deb $(REPO_URI) unstable main' \
    'Identifier: Packages' "Release: $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" |
    sort -u >"$work/sources.list"
  "${apt[@]}" update || say "apt-get update failed for some source; trying the others."
  "${apt[@]}" install --yes --download-only --no-install-recommends "${godot_packages[@]}" || return
  for package in "$work"/archives/*.deb; do
    dpkg-deb --extract "$package" "$work/unpacked/root" || return
  done
  cat >"$work/unpacked/godot" <<'END'
#!/bin/sh
root=$(dirname "$0")/root/usr
lib=$root/lib/$(uname -m)-linux-gnu
export LIBGL_DRIVERS_PATH="$lib/dri"
exec "$lib"/ld-linux-*.so.? --library-path "$lib:$lib/pulseaudio" "$root/bin/godot" "$@"
END
  chmod +x "$work/unpacked/godot"
  mv "$work/unpacked" "$folder"
  rm -rf "$work"
}
