import { once } from "node:events";
import { existsSync, lstatSync, readdirSync, readlinkSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packagePath } from "../../package.ts";
import { makeScratch, removeFolder } from "../scratch.ts";
import { createRelayServer, forward } from "./ports.ts";
import { ownNode, tokenFilesIn } from "./toolchain.ts";
import type { Confinement, SandboxSpec } from "./types.ts";

export interface BridgePlan {
  reach: { port: number; path: string }[];
  serve?: { port: number; path: string };
}

const ISOLATION =
  "--unshare-all --unshare-user --uid 65534 --gid 65534 --cap-drop ALL --die-with-parent --new-session --proc /proc --dev /dev --tmpfs /tmp";
const SYSTEM_FOLDERS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/var/lib/gems"];
// Not all of /etc: it holds registry tokens and private keys, which a Conductor that runs as root could read.
const PUBLIC_ETC =
  /^(alternatives|ld[.-].*|passwd|group|hosts|nsswitch\.conf|localtime|timezone|os-release|debian_version|protocols|services|mime\.types|magic|fonts|ca-certificates|crypto-policies|python[\d.]*|java.*|perl|php)$/;
const CERTIFICATES = ["ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "pki/tls/certs", "pki/ca-trust"];
// Not its settings.xml, which can hold passwords.
const MAVEN = ["maven/m2.conf", "maven/logging"];

let systemMounts: string[] | undefined;

export async function confineWithBubblewrap(program: string, spec: SandboxSpec): Promise<Confinement> {
  systemMounts ??= findSystemMounts();
  const bridge = spec.serve || spec.reach?.length ? await openBridge(spec) : undefined;
  const launcher = [
    program,
    ...ISOLATION.split(" "),
    ...systemMounts,
    ...(bridge?.mounts ?? []),
    ...ownMounts(spec),
    ...coveredTokenFiles([...(spec.read ?? []), ...(bridge ? ownNode() : [])]),
    "--remount-ro",
    "/",
    "--chdir",
    spec.cwd ?? "/tmp",
    "--",
  ];
  return { launcher, temporaryFolder: "/tmp", helper: [], release: async () => {}, ...bridge };
}

const readOnly = (path: string): string[] => ["--ro-bind-try", path, path];
const readOnlyAt = (path: string, inside: string): string[] => ["--ro-bind", path, inside];

/** A later mount covers an earlier one, so parents go first. */
function ownMounts({ read = [], write = [], hide = [] }: SandboxSpec): string[] {
  const isVisible = (path: string) => [...SYSTEM_FOLDERS, ...read].some((folder) => path.startsWith(`${folder}/`));
  const mounts = [
    ...read.map(readOnly),
    ...hide.filter((path) => isVisible(path) && existsSync(path)).map((path) => ["--tmpfs", path]),
    ...write.map((path) => ["--bind", path, path]),
  ];
  return mounts.sort(([, one = ""], [, other = ""]) => one.length - other.length).flat();
}

/** They read as empty. A plain bind forbids devices, and Yarn stops at a file that it cannot open. */
function coveredTokenFiles(read: string[]): string[] {
  return tokenFilesIn([...new Set(["/usr", "/usr/local", ...read])])
    .filter((path) => existsSync(path) && lstatSync(path).isFile())
    .flatMap((path) => ["--dev-bind", "/dev/null", path]);
}

function findSystemMounts(): string[] {
  const etc = [...readdirSync("/etc").filter((name) => PUBLIC_ETC.test(name)), ...CERTIFICATES, ...MAVEN];
  return [
    ...SYSTEM_FOLDERS.filter(existsSync).flatMap((path) =>
      lstatSync(path).isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : readOnly(path),
    ),
    ...etc
      .map((name) => join("/etc", name))
      .filter(existsSync)
      .flatMap(readOnly),
  ];
}

/** The host's half of the bridge. Its sockets sit in the system's temporary folder, as their paths must be short. */
async function openBridge({ reach = [], serve }: SandboxSpec) {
  const folder = await makeScratch(tmpdir());
  const outward = join(folder, "out");
  const inward = join(folder, "in");
  await Promise.all([mkdir(outward), mkdir(inward)]);

  const closers: (() => void)[] = [];
  const plan: BridgePlan = {
    reach: reach.map((port) => ({ port, path: `/conductor/out/${port}` })),
    serve: serve && { port: serve.port, path: "/conductor/in/socket" },
  };
  for (const port of reach) {
    const server = createRelayServer().listen(join(outward, String(port)));
    closers.push(forward(server, { host: "127.0.0.1", port }));
    await once(server, "listening");
  }
  const served = join(folder, "served");
  if (serve) closers.push(forward(serve.server, { path: served }));

  const connect: Confinement["connect"] = (channel) =>
    channel.once("data", () =>
      rename(join(inward, "socket"), served).then(
        () => channel.write("start"),
        () => channel.destroy(),
      ),
    );
  return {
    mounts: [
      ...ownNode().flatMap(readOnly),
      ...readOnlyAt(packagePath("dist"), "/conductor/dist"),
      ...readOnlyAt(packagePath("package.json"), "/conductor/package.json"),
      ...readOnlyAt(outward, "/conductor/out"),
      ...(serve ? ["--bind", inward, "/conductor/in"] : []),
    ],
    helper: [process.execPath, "/conductor/dist/bridge.thread.js", JSON.stringify(plan)],
    connect,
    release: () => {
      for (const close of closers) close();
      return removeFolder(folder);
    },
  };
}
