import { findCredentials } from "../../credentials/find.ts";
import { maskCredentials } from "../../credentials/mask.ts";
import { redactKeys, type Settings } from "../../settings.ts";

const BREAK = "\u200B";
const VULNERABILITY =
  /vulnerab|exploit|attacker|inject(ion|able)|\b(xss|csrf|ssrf|xxe|idor|rce|redos|cve-\d|ghsa-)|cross.site|traversal|unescaped|not (escaped|saniti[sz]ed)|unsaniti[sz]ed|bypass|privilege|unauthori[sz]ed|unauthenticated|insecure|security|secret|credential|password|api.?key|other users?'|another user's/i;

/** Puts an invisible break into each mention and each reference to an issue, so that GitHub acts on none. */
export function withoutReferences(text: string): string {
  return text.replace(/(?<![A-Za-z0-9])@(?=\w)|#(?=\d)|\bGH-(?=\d)|\/(?:issues|pull)\/(?=\d)/gi, `$&${BREAK}`);
}

/** A model's text as GitHub may get it: no secret, reference, image, HTML or entity that spells one of those. */
export function inert(text: string, settings: Settings): string {
  const masked = maskCredentials(redactKeys(text, settings));
  return withoutReferences(masked).replace(/<(?=[a-z!/?])|&(?=#|\w{1,32};)|!(?=\[)|[@#](?=\\)/gi, `$&${BREAK}`);
}

/** Errs towards yes: a model may file a vulnerability as a bug, and holding a bug back costs little. */
export const soundsSensitive = (text: string): boolean => VULNERABILITY.test(text) || findCredentials(text).length > 0;
