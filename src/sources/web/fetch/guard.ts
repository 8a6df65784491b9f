import dns from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";
import { listSetting, type Settings } from "../../../settings.ts";
import { hostAndPort, isWebUrl } from "../urls.ts";
import { FetchFailure, type HttpReply, type HttpRequest, send } from "./http.ts";

/**
 * One request to an address that a user, page or model supplied. It throws a `FetchFailure` unless the address is
 * public or listed in CONDUCTOR_ALLOW_HOSTS. A redirect is returned, so following it means passing the guard again.
 */
export async function guardedFetch(
  address: string | URL,
  settings: Settings,
  request: HttpRequest = {},
): Promise<HttpReply> {
  const url = checkedUrl(address, settings);
  return send(url, settings, request, isAllowedHost(url, settings) ? undefined : publicLookup(url));
}

/** Refuses what can be refused without a name lookup. Sockets skip the lookup for a literal address. */
export function checkedUrl(address: string | URL, settings: Settings): URL {
  if (!isWebUrl(String(address))) throw new FetchFailure("refused", "not an http or https URL");
  const url = new URL(address);
  if (url.username || url.password) throw new FetchFailure("refused", "the URL holds a user name or password");
  const literal = url.hostname.replace(/^\[|\]$/g, "");
  if (isIP(literal) && !isPublicAddress(literal) && !isAllowedHost(url, settings)) throw privateAddress(url);
  return url;
}

export function isAllowedHost(url: URL, settings: Settings): boolean {
  return listSetting(settings.CONDUCTOR_ALLOW_HOSTS?.toLowerCase()).includes(hostAndPort(url));
}

/** Whether a link or a redirect leads from a public page to a host that the operator has opened. */
export function entersOwnHost(from: string, to: string, settings: Settings): boolean {
  const isOwn = (address: string): boolean => isWebUrl(address) && isAllowedHost(new URL(address), settings);
  return isOwn(to) && !isOwn(from);
}

const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");

function isPublicAddress(text: string): boolean {
  const address = ipaddr.process(text);
  return address.range() === "unicast" && (address.kind() === "ipv4" || address.match(GLOBAL_IPV6));
}

/** The socket connects to the very addresses checked here, so a name cannot change its answer in between. */
function publicLookup(url: URL): LookupFunction {
  return (hostname, options, callback) => {
    dns.lookup(hostname, { ...options, all: true }, (error, found) => {
      if (error) return callback(error, []);
      const addresses = found.filter(({ address }) => isPublicAddress(address));
      const [first] = addresses;
      if (!first) return callback(privateAddress(url), []);
      return options.all ? callback(null, addresses) : callback(null, first.address, first.family);
    });
  };
}

function privateAddress(url: URL): FetchFailure {
  const reason = `${hostAndPort(url)} is a private address, and CONDUCTOR_ALLOW_HOSTS does not list it`;
  return new FetchFailure("refused", reason);
}
