// Who may use a server that has no keys: the account that started it, or whoever holds its token.
import { randomBytes } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import { timingSafeEqual } from "hono/utils/buffer";
import { ownConnections } from "./connections.ts";

export interface Owner {
  token: string;
  /** The name of the file in the data folder that holds the token. */
  tokenFile: string;
  isCalling(socket: Socket, secret: string | undefined): Promise<boolean>;
  close(): void;
}

/** The token is new at each start, since anyone could listen on the port in between and be sent the last one. */
export function openOwner(home: string, port: number): Owner {
  const token = randomBytes(24).toString("hex");
  const tokenFile = `serve-${port}.token`;
  const path = join(home, tokenFile);
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    writeFileSync(path, token, { mode: 0o600 });
  } catch {
    // A server must start on a full disk, so that runs can be deleted.
  }
  const isOwn = ownConnections(port);
  return {
    token,
    tokenFile,
    isCalling: async (socket, secret) => (secret && (await timingSafeEqual(secret, token))) || isOwn(socket),
    close: () => rmSync(path, { force: true }),
  };
}
