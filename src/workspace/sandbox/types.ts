import type { Duplex } from "node:stream";
import type { Listener } from "./ports.ts";

/** All that a sandboxed program may touch, besides the system's folders and a /tmp of its own. */
export interface SandboxSpec {
  command: string[];
  /** Default: the sandbox's /tmp. */
  cwd?: string;
  /** Nothing is inherited from Conductor's own environment. */
  env?: Record<string, string>;
  read?: string[];
  write?: string[];
  /** Folders to keep out of sight even where a readable one holds them, as /usr holds /usr/src/app. */
  hide?: string[];
  /** Loopback ports of the host, which appear under the same numbers inside. There is no other network. */
  reach?: number[];
  /** A port that the program listens on, which appears under the same number on the host's loopback. */
  serve?: Listener;
  /** It verifies TLS certificates, for which macOS needs a service outside the sandbox. */
  checksCertificates?: boolean;
  signal?: AbortSignal;
}

/** How one operating system confines a command. */
export interface Confinement {
  /** Goes in front of the command. */
  launcher: string[];
  /** Runs inside the sandbox, in front of the command. */
  helper: string[];
  temporaryFolder: string;
  /** Variables that programs need under this confinement. */
  env?: Record<string, string>;
  /** Called with a channel to the helper, once it has been started. */
  connect?(channel: Duplex): void;
  release(): Promise<void>;
}
