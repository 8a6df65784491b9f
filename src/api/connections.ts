// Whether a connection over loopback was made by the account that this process runs as.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { endianness } from "node:os";
import { promisify } from "node:util";
import ipaddr from "ipaddr.js";
import pLimit from "p-limit";

/** The open connections that this account has made to a port, each as `linkOf` names it. */
type Lister = (port: number) => Promise<string[]>;

const linkOf = (from: string, fromPort: number, to: string, toPort: number): string =>
  `${ipaddr.process(from)} ${fromPort} ${ipaddr.process(to)} ${toPort}`;

/** A client may reach an IPv4 address through an IPv6 socket, so both tables are read. */
export const listFromProc: Lister = async (port) => {
  const tables = await Promise.all(
    ["tcp", "tcp6"].map((name) => readFile(`/proc/net/${name}`, "latin1").catch(() => "")),
  );
  const hexPort = port.toString(16).toUpperCase().padStart(4, "0");
  const row = new RegExp(`: (\\w+):(\\w+) (\\w+):${hexPort} (?:\\S+ ){4} *(\\d+) +\\d+ (\\d+)`, "g");
  return (
    [...tables.join("").matchAll(row)]
      // A socket that its process has closed has no inode, and is listed as root's.
      .filter(([, , , , uid, inode]) => Number(uid) === process.geteuid?.() && inode !== "0")
      .map(([, from = "", fromPort = "", to = ""]) =>
        linkOf(fromHex(from), Number.parseInt(fromPort, 16), fromHex(to), port),
      )
  );
};

function fromHex(words: string): string {
  const bytes = Buffer.from(words, "hex");
  return ipaddr.fromByteArray([...(endianness() === "LE" ? bytes.swap32() : bytes)]).toString();
}

export const listFromLsof: Lister = async (port) => {
  const flags = ["-nPw", "-a", `-u${process.geteuid?.()}`, `-iTCP:${port}`, "-Fn"];
  const { stdout } = await promisify(execFile)("lsof", flags, { timeout: 10_000 });
  return [...stdout.matchAll(/^n\[?([\da-f.:]+?)\]?:(\d+)->\[?([\da-f.:]+?)\]?:(\d+)$/gm)].map(
    ([, from = "", fromPort, to = "", toPort]) => linkOf(from, Number(fromPort), to, Number(toPort)),
  );
};

const LISTERS: Partial<Record<NodeJS.Platform, Lister>> = { linux: listFromProc, darwin: listFromLsof };
/** A listing can skip a row while other connections come and go. */
const LOOKS = 3;

/** For one server's port. It says no whenever the system cannot tell. */
export function ownConnections(port: number, list = LISTERS[process.platform]): (socket: Socket) => Promise<boolean> {
  const verdicts = new WeakMap<Socket, Promise<boolean>>();
  const oneAtATime = pLimit(1);
  let nextListing: Promise<string[]> | undefined;

  /** Connections that arrive together share a listing. One begun earlier could show a port's last user. */
  function freshListing(): Promise<string[]> {
    nextListing ??= oneAtATime(async () => {
      nextListing = undefined;
      return (await list?.(port).catch(() => [])) ?? [];
    });
    return nextListing;
  }

  async function isOwn({ remoteAddress, remotePort, localAddress }: Socket): Promise<boolean> {
    if (!remoteAddress || !remotePort || !localAddress) return false;
    const link = linkOf(remoteAddress, remotePort, localAddress, port);
    for (let look = 0; look < LOOKS; look++) if ((await freshListing()).includes(link)) return true;
    return false;
  }

  return (socket) => {
    const verdict = verdicts.get(socket) ?? isOwn(socket);
    verdicts.set(socket, verdict);
    return verdict;
  };
}

/** Tries it on a connection of this process's own. */
export async function canTellConnections(list?: Lister): Promise<boolean> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  const client = connect(port, "127.0.0.1");
  const [socket] = await once(server, "connection");
  return ownConnections(
    port,
    list,
  )(socket).finally(() => {
    for (const end of [client, socket]) end.destroy();
    server.close();
  });
}
