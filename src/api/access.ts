// Who is calling. Routes reach the service only through `serviceOf`, so none can forget whose runs it may touch.
import type { HttpBindings } from "@hono/node-server";
import type { Context, MiddlewareHandler } from "hono";
import { auth as basicCredentials } from "hono/utils/basic-auth";
import { BusyError } from "../errors.ts";
import { commandHint } from "../package.ts";
import type { ApiKey } from "../service/keys.ts";
import type { RunService } from "../service/runs.ts";
import type { Service } from "../service.ts";
import { processPacer } from "../sources/web/pacing.ts";
import type { Owner } from "./owner.ts";
import { problem } from "./problems.ts";
import type { ServerScope } from "./scope.ts";

declare module "hono" {
  interface ContextVariableMap {
    service: RunService;
    /** Undefined on a server with no keys. */
    key: ApiKey | undefined;
  }
}

export const DASHBOARD_PATH = "/queues";
const LOOPBACK_HOST = /^(localhost|127\.\d+\.\d+\.\d+|\[::1\])(:\d+)?$/i;

/** The caller's view of the service. */
export const serviceOf = (context: Context): RunService => context.get("service");

async function needsKeys(service: Service, scope: ServerScope): Promise<boolean> {
  return Boolean(scope.exposed) || service.keys.inUse();
}

/**
 * Any web page can send requests to loopback. Checking Host defeats a page that rebinds its own name to this
 * machine, and checking Origin defeats one that posts here directly. A page cannot do either with a key.
 */
export function sameOriginUnlessKeyed(service: Service, scope: ServerScope): MiddlewareHandler {
  return async (context, next) => {
    const refusal = crossSiteReason(context.req.header("host") ?? "", context.req.header("origin"));
    return refusal && !(await needsKeys(service, scope)) ? problem(403, refusal) : next();
  };
}

function crossSiteReason(host: string, origin: string | undefined): string | undefined {
  if (!LOOPBACK_HOST.test(host)) return "The Host header must be localhost or a loopback address.";
  return origin === undefined || origin === `http://${host}` ? undefined : "Requests from other sites are refused.";
}

export function authenticate(service: Service, scope: ServerScope, owner: Owner): MiddlewareHandler {
  return async (context, next) => {
    // A browser can only offer the key as a password. It resends that by itself, so only the dashboard accepts it.
    const inBrowser = context.req.path.startsWith(DASHBOARD_PATH);
    const bearer = /^Bearer +(\S+)$/i.exec(context.req.header("authorization") ?? "")?.[1];
    const secret = bearer ?? (inBrowser ? basicCredentials(context.req.raw)?.password : undefined);
    const refuse = (detail: string): Response =>
      problem(401, detail, { "www-authenticate": `${inBrowser ? "Basic" : "Bearer"} realm="Conductor"` });

    let key: ApiKey | undefined;
    if (await needsKeys(service, scope)) {
      key = secret ? await service.keys.find(secret) : undefined;
      if (!key) return refuse(secret ? "That API key is unknown or revoked." : askForKey());
      await limitRequests(key);
    } else if (!(await owner.isCalling((context.env as HttpBindings).incoming.socket, secret))) {
      return refuse(askForToken(owner));
    }
    context.set("key", key);
    context.set("service", service.as({ key, maxQueue: scope.maxQueue }));
    await next();
  };
}

const askForKey = (): string =>
  `Send an API key as "Authorization: Bearer KEY". The operator makes one with: ${commandHint("keys create NAME")}`;

const askForToken = ({ tokenFile }: Owner): string =>
  "This server answers only the account that started it. If that is you, send the token from the file " +
  `${tokenFile} in Conductor's data folder, as "Authorization: Bearer TOKEN". It changes at each start.`;

async function limitRequests({ id, requests_per_minute: requests }: ApiKey): Promise<void> {
  const waitMs = await processPacer.takeTurn(`key ${id}`, { requests, perMs: 60_000 });
  if (waitMs > 0) throw new BusyError(`This key allows ${requests} requests a minute.`, Math.ceil(waitMs / 1000));
}
