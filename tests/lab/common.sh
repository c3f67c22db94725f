# What the lab tests share. They need root, and touch nothing outside their own namespaces (with their files in /etc/netns) and temporary folder.
set -euo pipefail

repository=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
plywood=${CARGO_TARGET_DIR:-$repository/target}/quick/plywood
scratch=$(mktemp -d)
chmod 755 "$scratch"
namespaces=()
# Instance 1 of Richard Korf's, which takes 57 moves.
puzzle=(15-puzzle --knowledge manhattan --position "14 13 15 7 11 12 9 5 6 0 2 1 4 8 10 3")

clean_up() {
  [[ $? == 0 ]] || tail -n 20 "$scratch"/*.log >&2 || true
  for namespace in "${namespaces[@]}"; do
    ip netns pids "$namespace" | xargs -r kill -9 || true
    ip netns delete "$namespace"
    rm -rf "/etc/netns/$namespace"
  done
  rm -rf "$scratch"
}
trap clean_up EXIT

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

new_namespace() {
  ip netns add "$1"
  namespaces+=("$1")
  ip -n "$1" link set lo up
}

# expect TEXT PATTERN
expect() {
  grep -qE -- "$2" <<<"$1" || fail "expected /$2/ in: $1"
}

# eventually COMMAND...
eventually() {
  for _ in $(seq 400); do
    "$@" && return
    sleep 0.5
  done
  fail "gave up waiting for: $*"
}

# The ids of the Plywood processes in a namespace.
plywoods_in() {
  for id in $(ip netns pids "$1"); do
    if [[ $(cat "/proc/$id/comm" 2>/dev/null) == plywood ]]; then echo "$id"; fi
  done
}
