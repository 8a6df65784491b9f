import { Readable } from "node:stream";
import { Agent, type Dispatcher, EnvHttpProxyAgent, request } from "undici";
import type { Settings } from "../settings.ts";
import { EVENT_STREAM } from "./streams.ts";

// Node's own fetch gives up after five minutes, whatever the call's timeout.
const PATIENT = { headersTimeout: 0, bodyTimeout: 0 };
const direct = new Agent(PATIENT);

export function proxiesOf(settings: Settings): { httpsProxy?: string; noProxy: string } {
  return {
    httpsProxy: settings.HTTPS_PROXY ?? settings.https_proxy,
    noProxy: settings.NO_PROXY ?? settings.no_proxy ?? "",
  };
}

/** Follows no redirect, which would carry the key and the prompt to another address. */
export function modelFetch(settings: Settings): typeof fetch {
  const secure = secureDispatcher(settings);
  // `request` takes a fraction of the processor time of a real `fetch`.
  async function send(url: string, init: { headers: Record<string, string> }): Promise<Response> {
    // Plain HTTP means a server nearby, and a proxy would see its key and prompts.
    const dispatcher = url.startsWith("https:") ? secure : direct;
    const reply = await request(url, {
      ...init,
      headers: { ...init.headers, "accept-encoding": "identity" },
      dispatcher,
    });
    const head = { status: reply.statusCode, headers: reply.headers as Record<string, string> };
    if (head.headers["content-type"]?.includes(EVENT_STREAM))
      return new Response(Readable.toWeb(reply.body) as ReadableStream, head);
    const bytes = await reply.body.arrayBuffer();
    return new Response(bytes.byteLength > 0 ? bytes : null, head);
  }
  return send as unknown as typeof fetch;
}

function secureDispatcher(settings: Settings): Dispatcher {
  const { httpsProxy, noProxy } = proxiesOf(settings);
  if (!httpsProxy) return direct;
  // As with curl, the scheme may be left out.
  const address = httpsProxy.includes("://") ? httpsProxy : `http://${httpsProxy}`;
  return new EnvHttpProxyAgent({ ...PATIENT, httpProxy: "", httpsProxy: address, noProxy });
}
