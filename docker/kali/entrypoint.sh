#!/bin/bash
# Usage: entrypoint.sh PORT SECONDS COMMAND...
# Serves Conductor's gateway, a mounted socket, on the container's own loopback, then runs the scanner.
set -eu
port=$1
seconds=$2
shift 2

socat "TCP-LISTEN:$port,bind=127.0.0.1,fork,reuseaddr" UNIX-CONNECT:/gateway/socket &
for _ in {1..100}; do
  (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null && break
  sleep 0.05
done

# The limit holds even if Conductor is killed meanwhile.
timeout --kill-after=5 "$seconds" "$@"
