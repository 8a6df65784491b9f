import { execFile } from "node:child_process";
import { once } from "node:events";
import { realpath } from "node:fs/promises";
import { promisify } from "node:util";
import { wordList } from "../../text.ts";
import { makeScratch, removeFolder, SHORT_TMP } from "../scratch.ts";
import { tokenFilesIn } from "./toolchain.ts";
import type { Confinement, SandboxSpec } from "./types.ts";

const SYSTEM_FOLDERS = wordList(`
  /usr /bin /sbin /System/Library /System/Cryptexes /System/Volumes/Preboot /opt/homebrew /Library/Apple
  /Library/Developer /Library/Frameworks /Library/Java /Applications/Xcode.app /private/etc /private/var/select
  /private/var/db/timezone /private/var/db/dyld /nix/store /Library/Preferences/com.apple.dt.Xcode.plist`);
// Homebrew keeps the user's real databases beside its programs.
const USER_DATA = ["/opt/homebrew/var", "/usr/local/var"];
const DEVICES = wordList("/dev/null /dev/zero /dev/random /dev/urandom /dev/dtracehelper");
// Not all of them: `kern.procargs2` gives the environment of the user's other processes, with Conductor's keys.
const SYSCTL_PREFIXES = wordList(`
  hw. machdep. vm.loadavg sysctl.proc_ net.routetable. security.mac.lockdown_mode_state kern.argmax kern.boot
  kern.hostname kern.max kern.ngroups kern.os kern.secure_kernel kern.tcsm_ kern.usrstack kern.version
  kern.willshutdown kern.sysv. kern.ipc.somaxconn kern.proc.all kern.proc.pgrp. kern.proc.pid.`);
// Not the keychain, the preferences, the pasteboard or Launch Services.
const SERVICES = wordList(`
  com.apple.system.opendirectoryd.libinfo com.apple.system.opendirectoryd.membership com.apple.bsd.dirhelper
  com.apple.logd com.apple.system.logger com.apple.system.notification_center com.apple.PowerManagement.control`);
/** Go and pip check certificates through it. It fetches what a certificate names, so offline commands may not ask. */
const TRUST_SERVICE = "com.apple.trustd.agent";

export async function confineWithSeatbelt(program: string, spec: SandboxSpec): Promise<Confinement> {
  // macOS has one loopback for all, so the program binds the reserved port itself.
  if (spec.serve) await once(spec.serve.server.close(), "close");
  const { stdout } = await promisify(execFile)("/usr/sbin/netstat", ["-an"], { maxBuffer: 2 ** 26 });
  const temporaryFolder = await makeScratch(SHORT_TMP);
  const [read, write, hide] = await Promise.all(
    [spec.read, [...(spec.write ?? []), temporaryFolder], spec.hide].map(realPaths),
  );
  return {
    launcher: [program, "-p", seatbeltProfile({ ...spec, read, write, hide }, stdout)],
    helper: [],
    // Java would connect to ::ffff:127.0.0.1, which a profile cannot allow without allowing every address.
    env: { JAVA_TOOL_OPTIONS: "-Djava.net.preferIPv4Stack=true" },
    temporaryFolder,
    release: () => removeFolder(temporaryFolder),
  };
}

/** A rule matches a path once its links are resolved, and /tmp and /var are links. */
function realPaths(paths: string[] = []): Promise<string[]> {
  return Promise.all(paths.map((path) => realpath(path).catch(() => path)));
}

const filters = (name: string, values: string[]): string =>
  values.map((value) => `(${name} ${JSON.stringify(value)})`).join(" ");
const subpaths = (paths: string[]): string => filters("subpath", paths);

/** A later rule overrides an earlier one. */
export function seatbeltProfile(spec: SandboxSpec, netstat: string): string {
  const services = spec.checksCertificates ? [...SERVICES, TRUST_SERVICE] : SERVICES;
  return [
    "(version 1)",
    "(deny default)",
    "(allow process-exec process-fork ipc-posix-shm ipc-posix-sem ipc-sysv-shm ipc-sysv-sem iokit-get-properties)",
    "(allow signal process-info* mach-priv-task-port (target same-sandbox))",
    `(allow sysctl-read ${filters("sysctl-name-prefix", SYSCTL_PREFIXES)})`,
    '(allow sysctl-write (sysctl-name "kern.tcsm_enable"))',
    '(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))',
    `(allow mach-lookup ${filters("global-name", services)})`,
    ...fileRules(spec),
    ...networkRules(spec, netstat),
  ].join("\n");
}

function fileRules({ read = [], write = [], hide = [] }: SandboxSpec): string[] {
  const insideHidden = read.filter((path) => hide.some((folder) => path.startsWith(`${folder}/`)));
  const tokenFiles = tokenFilesIn(["/private", "/usr/local", "/opt/homebrew", ...read]);
  return [
    "(allow file-read-metadata)",
    `(allow file-read* (literal "/") ${subpaths([...SYSTEM_FOLDERS, ...read])})`,
    `(deny file-read-data ${subpaths([...USER_DATA, ...hide, ...tokenFiles])})`,
    `(allow file-read-data ${subpaths(["/dev/fd", ...write, ...insideHidden])})`,
    `(allow file-read* file-write* ${subpaths(["/dev/fd", ...write])})`,
    `(allow file-read* file-write-data file-ioctl ${filters("literal", DEVICES)})`,
  ];
}

/** Tests must reach servers that they start, so loopback stays open except for ports that `netstat` shows in use. */
function networkRules({ write = [], reach = [] }: SandboxSpec, netstat: string): string[] {
  const bound = [...netstat.matchAll(/^(?:tcp|udp)\d* .*\.(\d+) +\*\.\*/gm)].map((match) => Number(match[1]));
  const closed = [...new Set(bound)].filter((port) => !reach.includes(port));
  return [
    "(allow system-socket (socket-domain AF_UNIX))",
    "(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))",
    // Only its own Unix sockets, as tsx needs, and not Docker's or the SSH agent's.
    ...write.flatMap((folder) => [
      `(allow network-bind network-inbound (local unix-socket ${subpaths([folder])}))`,
      `(allow network-outbound (remote unix-socket ${subpaths([folder])}))`,
    ]),
    // "localhost" does not match ::ffff:127.0.0.1, where a dual-stack server listens.
    '(allow network-bind network-inbound (local ip "*:*"))',
    '(allow network-outbound (remote ip "localhost:*"))',
    ...closed.map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
  ];
}
