import { execFile } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { promisify } from "node:util";
import { wordList } from "../../text.ts";
import { makeScratch, removeFolder } from "../scratch.ts";
import type { Confinement, SandboxSpec } from "./types.ts";

const SYSTEM_FOLDERS = wordList(`
  /usr /bin /sbin /System/Library /System/Cryptexes /System/Volumes/Preboot /opt/homebrew /Library/Apple
  /Library/Developer /Library/Frameworks /Library/Java /Applications/Xcode.app /private/etc /private/var/select
  /private/var/db/timezone /private/var/db/dyld /nix/store`);
// Homebrew keeps the user's real databases beside its programs.
const USER_DATA = ["/opt/homebrew/var", "/usr/local/var"];

export async function confineWithSeatbelt(program: string, spec: SandboxSpec): Promise<Confinement> {
  // macOS has one loopback for all, so the program binds the reserved port itself.
  if (spec.serve) await once(spec.serve.server.close(), "close");
  const { stdout } = await promisify(execFile)("/usr/sbin/netstat", ["-an", "-p", "tcp"]);
  const temporaryFolder = await makeScratch(tmpdir());
  const profile = seatbeltProfile({ ...spec, write: [...(spec.write ?? []), temporaryFolder] }, stdout);
  return {
    launcher: [program, "-p", profile],
    helper: [],
    temporaryFolder,
    release: () => removeFolder(temporaryFolder),
  };
}

/** Tests must reach servers that they start, so loopback stays open except for ports that `netstat` shows in use. */
export function seatbeltProfile(
  { read = [], write = [], hide = [], reach = [] }: SandboxSpec,
  netstat: string,
): string {
  const subpaths = (paths: string[]) => paths.map((path) => `(subpath ${JSON.stringify(path)})`).join(" ");
  const insideHidden = read.filter((path) => hide.some((folder) => path.startsWith(`${folder}/`)));
  const listening = [...netstat.matchAll(/\.(\d+) +\*\.\* +LISTEN/g)].map((match) => Number(match[1]));
  const closed = [...new Set(listening)].filter((port) => !reach.includes(port));
  return [
    "(version 1)",
    "(deny default)",
    "(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-shm ipc-posix-sem ipc-sysv-shm ipc-sysv-sem)",
    "(allow signal process-info* (target same-sandbox))",
    '(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.trustd.agent"))',
    `(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom") ${subpaths([...SYSTEM_FOLDERS, ...read])})`,
    `(deny file-read-data ${subpaths([...USER_DATA, ...hide])})`,
    `(allow file-read-data ${subpaths(["/dev/fd", ...write, ...insideHidden])})`,
    `(allow file-read* file-write* (literal "/dev/null") (literal "/dev/zero") ${subpaths(["/dev/fd", ...write])})`,
    '(allow network-bind network-inbound (local ip "localhost:*"))',
    '(allow network-outbound (remote ip "localhost:*"))',
    ...closed.map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
  ].join("\n");
}
