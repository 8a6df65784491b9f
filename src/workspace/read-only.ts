// What may be sent to a target whose data is real. The browser, request steps, load runs and scanners all ask here.
import { unescape as decodePercents } from "node:querystring";

export const READ_METHODS = ["GET", "HEAD", "OPTIONS"];

const ACTS_WHEN_FETCHED = /log.?out|sign.?out|delete|remove|destroy|unsubscribe|reset|revoke|cancel|[?&]_method=/i;
/** Such as `/styles/reset.css` or `/icons/delete.svg`. */
const ASSET = /^[^?]*\.(css|m?js|svg|png|jpe?g|gif|webp|avif|ico|woff2?)(\?|$)/i;
/** Some frameworks take `/items/7/delete.js` for the action itself. */
const NAMES_RECORD = /\/\d+\/|[?&](id|_method)=/i;
/** With these a GET can become another method, or a WebSocket. */
const CHANGES_METHOD = /^(upgrade|x-(http-)?method(-override)?)$/i;

/** Whether merely requesting this path, with its query, may end a session or destroy something. */
export function mayAct(path: string): boolean {
  const isAsset = ASSET.test(path) && !NAMES_RECORD.test(path);
  return !isAsset && ACTS_WHEN_FETCHED.test(decodePercents(path));
}

export function onlyReads(method: string, path: string, headers: object = {}): boolean {
  const changesMethod = Object.keys(headers).some((name) => CHANGES_METHOD.test(name));
  return READ_METHODS.includes(method) && !changesMethod && !mayAct(path);
}

export const whyWithheld = (request: string): string =>
  `Conductor did not send ${request}, as it could change a target whose data is real.`;
