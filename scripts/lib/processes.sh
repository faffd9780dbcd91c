# shellcheck shell=bash
# Runs programs in the background, so that none outlives the script. Source it after common.sh.

scratch=$(mktemp -d)
spawned=()
trap 'stop_spawned; rm -rf "$scratch"' EXIT

# spawn COMMAND...
# Its own session hides Ctrl-C from it, so that the script can stop things in order. The kernel
# stops it if the script is killed outright.
spawn() {
  setpriv --pdeathsig TERM setsid "$@" &
  spawned=("$!" "${spawned[@]}")
}

is_running() {
  kill -0 "$1" 2>/dev/null
}

# Newest first, so that clients leave before their server does.
stop_spawned() {
  local pid
  for pid in "${spawned[@]}"; do
    if is_running "$pid"; then
      kill "$pid" 2>/dev/null || true
      wait "$pid" || true
    fi
  done
  spawned=()
}

# start_server MOBMIND ARGUMENT...
# Returns once the worlds tick, having set server_pid, server_address and inspector_url.
# shellcheck disable=SC2034
start_server() {
  local program=$1 output=$scratch/addresses
  shift
  spawn "$program" serve "$@" >"$output"
  server_pid=$!
  until grep -q '^inspector at ' "$output"; do
    if ! is_running "$server_pid"; then
      wait "$server_pid" || exit
      die "the server stopped before it was ready"
    fi
    sleep 0.1
  done
  server_address=$(sed -n 's/^listening on //p' "$output")
  inspector_url=$(sed -n 's/^inspector at //p' "$output")
}
