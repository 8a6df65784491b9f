import { createServer, type IncomingMessage } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { wasServed } from "../browser/traffic.ts";
import { mayAct, READ_METHODS } from "../read-only.ts";
import { refuse, relay } from "../relay.ts";
import { closerOf, listenOnFreePort } from "../sandbox/ports.ts";

export interface ScanTarget {
  /** An app that Conductor started, or an origin that the user has authorised. */
  origin: string;
  /** Whether its data is thrown away. */
  disposable: boolean;
  /** The account's cookies. The gateway adds them, so that they appear in no command line. */
  headers?: Record<string, string>;
}

/** What passed through: Conductor's own proof that a scanner reached the target. */
export interface Tally {
  answered: number;
  /** Paths that the app served, as opposed to refusing them. */
  served: string[];
  /** The scanner wanted more requests than one scan may send. */
  capped: boolean;
}

interface Gateway {
  port: number;
  tally(): Tally;
  close(): void;
}

const LIMITS = {
  disposable: { methods: [...READ_METHODS, "POST"], perSecond: 100, requests: 2000 },
  live: { methods: READ_METHODS, perSecond: 10, requests: 300 },
};
const REFUSAL = "Conductor did not pass this request on.";

/** The only thing that a scanner can reach. It passes requests to one origin, at a bounded pace, and follows nothing. */
export async function openGateway(target: ScanTarget): Promise<Gateway> {
  const limits = target.disposable ? LIMITS.disposable : LIMITS.live;
  const origin = new URL(target.origin);
  const served = new Set<string>();
  let [asked, answered, nextSlot] = [0, 0, 0];

  const server = createServer(async (incoming, outgoing) => {
    const { method = "", url: path = "" } = incoming;
    const isAllowed = path.startsWith("/") && limits.methods.includes(method) && !mayAct(path);
    if (!isAllowed) return refuse(outgoing, 403, REFUSAL);
    if (++asked > limits.requests) return refuse(outgoing, 429, REFUSAL);
    const wait = Math.max(0, nextSlot - performance.now());
    nextSlot = performance.now() + wait + 1000 / limits.perSecond;
    await sleep(wait);
    if (incoming.socket.destroyed) return;

    // The scanner knows the app only by the gateway's address.
    const ownOrigin = `http://127.0.0.1:${port}`;
    const headers = { ...incoming.headers, ...target.headers, host: origin.host };
    for (const name of ["origin", "referer"] as const) {
      if (headers[name]) headers[name] = headers[name].replace(ownOrigin, origin.origin);
    }
    const onReply = ({ statusCode = 502, headers: replied }: IncomingMessage) => {
      answered++;
      if (wasServed(method, statusCode)) served.add(path.split("?", 1)[0] ?? "");
      if (replied.location?.startsWith(`${origin.origin}/`)) {
        replied.location = replied.location.replace(origin.origin, ownOrigin);
      }
    };
    relay(incoming, outgoing, { origin, path, headers, onReply });
  });
  const close = closerOf(server);
  const { port } = await listenOnFreePort(server);
  return { port, close, tally: () => ({ answered, served: [...served], capped: asked > limits.requests }) };
}
