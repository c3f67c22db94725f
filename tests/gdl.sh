#!/usr/bin/env bash
# Every public rulesheet with the whole compile budget and deep perft. It lists those that do not compile.
set -euo pipefail
cd "$(dirname "$0")/.."
: "${PLYWOOD_TEST_DATA:?name the folder of published answers (see docs/internals/testing.md)}"
PLYWOOD_TEST_FULL=1 cargo test --profile quick --workspace --test published -- gdl:: --nocapture
