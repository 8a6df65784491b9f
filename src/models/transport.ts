import { Agent, type Dispatcher, EnvHttpProxyAgent, fetch as undiciFetch } from "undici";
import type { Settings } from "../settings.ts";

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
  // Plain HTTP means a server nearby, and a proxy would see its key and prompts.
  const send = (url: string, init: object) =>
    undiciFetch(url, { ...init, dispatcher: url.startsWith("https:") ? secure : direct, redirect: "manual" });
  return send as unknown as typeof fetch;
}

function secureDispatcher(settings: Settings): Dispatcher {
  const { httpsProxy, noProxy } = proxiesOf(settings);
  if (!httpsProxy) return direct;
  // As with curl, the scheme may be left out.
  const address = httpsProxy.includes("://") ? httpsProxy : `http://${httpsProxy}`;
  return new EnvHttpProxyAgent({ ...PATIENT, httpProxy: "", httpsProxy: address, noProxy });
}
