import { unescape as decodePercents } from "node:querystring";

const TRACKING_PARAMETER = /^(utm_\w+|fbclid|gclid|msclkid|srsltid|mc_cid|mc_eid)(=|$)/;

export function isWebUrl(address: string): boolean {
  const protocol = URL.parse(address)?.protocol;
  return protocol === "http:" || protocol === "https:";
}

/** The same page without its fragment and tracking parameters. Other parameters keep their spelling and order. */
export function cleanUrl(address: string): string {
  const url = URL.parse(address);
  if (!url) return address;
  if (!/[#?]/.test(address)) return url.href;
  url.hash = "";
  const parameters = url.search.slice(1).split("&");
  url.search = parameters.filter((parameter) => !TRACKING_PARAMETER.test(parameter)).join("&");
  return url.href;
}

/** Equal for the spellings under which providers list one page or paper. For comparing, not for fetching. */
export function canonicalUrl(address: string): string {
  const url = new URL(cleanUrl(address));
  const path = url.pathname.replace(/\/$/, "");
  const arxivId =
    isHostInDomains(url.hostname, ["arxiv.org"]) && /^\/(?:abs|pdf|html)\/(.+?)(?:v\d+)?(?:\.pdf)?$/.exec(path)?.[1];
  if (arxivId) return `arxiv:${arxivId}`;
  const doi = /\/(10\.\d{4,9}\/.+)/.exec(path)?.[1];
  if (doi) return `doi:${doi.toLowerCase()}`;
  url.searchParams.sort();
  return `${url.host.replace(/^www\./, "").replace(/(^|\.)m\./, "$1")}${path}${url.search}`;
}

/** Whether the address is on one of the domains, or on a subdomain. `example.com/news` names a part of one. */
export function isInDomains(address: string, domains: readonly string[] = []): boolean {
  const url = domains.length > 0 && URL.parse(address);
  if (!url) return false;
  return domains.some((domain) => {
    const [host = "", ...path] = domain.split("/");
    const isUnder = decodePercents(`${url.pathname}/`)
      .toLowerCase()
      .startsWith(["", ...path, ""].join("/"));
    return isUnder && isHostInDomains(url.hostname, [path.length > 0 ? host.replace(/^www\./, "") : host]);
  });
}

export function isHostInDomains(hostname: string, domains: readonly string[]): boolean {
  const host = hostname.replace(/\.$/, "");
  return domains.some((domain) => host.endsWith(domain) && (host === domain || host.endsWith(`.${domain}`)));
}

/** With the port spelled out, even where it is the scheme's own. */
export function hostAndPort(url: URL): string {
  return `${url.hostname}:${url.port || (url.protocol === "https:" ? 443 : 80)}`;
}
