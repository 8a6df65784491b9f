#!/usr/bin/env bash
# Has the real Claude Code and Codex host a scripted build, against a mock of their models. They get an empty
# environment, a new home folder and a network with loopback alone, so they can use no account. Linux only.
# Usage: scripts/try-clients.sh FOLDER [VITEST ARGUMENTS]. The clients are installed in FOLDER, unless they are there.
set -euo pipefail
clients="$(realpath -m "${1:?Name a folder for the clients.}")"
cd "$(dirname "$0")/.."

[ -d "$clients/node_modules" ] || npm install --prefix "$clients" --ignore-scripts @anthropic-ai/claude-code @openai/codex
mkdir -p "$clients/bin"
ln -sf "$clients"/node_modules/@anthropic-ai/claude-code-linux-*/claude "$clients/node_modules/.bin/codex" "$clients/bin"

home="$(mktemp -d)"
trap 'rm -rf "$home"' EXIT
env -i HOME="$home" CLIENTS="$clients/bin" PATH="$(dirname "$(command -v node)"):/usr/bin:/bin:/usr/sbin" NO_COLOR=1 \
  unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh \
  node node_modules/vitest/vitest.mjs run --config test/host/clients/vitest.config.ts "${@:2}"
