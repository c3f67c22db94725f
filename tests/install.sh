#!/usr/bin/env bash
# Installs the committed tree in the two ways that users do, and runs the main job outside the checkout with each binary.
set -euo pipefail
repository=$(realpath "$(dirname "$0")/..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$scratch/target}
cd "$scratch"

main_job() {
  "$1/bin/plywood" analyze 15-puzzle --position "11 6 14 12 3 5 1 15 8 0 10 13 9 7 4 2" --local 2 --table-servers 1 --quiet |
    grep 'solved in 61 moves, proven'
}

cargo install --locked --git "file://$repository" --root from-git plywood
main_job from-git

git clone -q "$repository" clone
(cd clone && cargo package --workspace --no-verify --exclude-lockfile)
mkdir crates
for crate in "$CARGO_TARGET_DIR"/package/plywood-*.crate; do tar xzf "$crate" -C crates; done
cp clone/Cargo.lock crates/plywood-[0-9]*/
rm -rf clone
patches=()
for part in crates/plywood-[a-z]*; do
  name=$(basename "$part")
  patches+=(--config "patch.crates-io.${name%-*}.path='$scratch/$part'")
done
cargo install "${patches[@]}" --path crates/plywood-[0-9]* --root from-crates
main_job from-crates
