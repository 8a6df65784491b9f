import type { Document } from "../../types.ts";
import { FetchFailure, type HttpReply, retryAfterMs } from "./http.ts";

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "i");

/** Matches a title that says this and no more, apart from the site's name. */
const titled = (notice: RegExp): RegExp => new RegExp(`^(${notice.source})\\s?($|[.…!?|–-])`, "i");

const CHALLENGE_MARKUP = anyOf(
  /_cf_chl_opt|id="challenge-form"|anubis_challenge/,
  /captcha-delivery\.com|px-captcha|_Incapsula_Resource|awsWafCookie/,
);
const BLOCK_TITLE = titled(
  anyOf(
    /just a moment|attention required|checking your browser|pardon our interruption|before you continue/,
    /access denied|access to this page has been denied|403 forbidden|request rejected/,
    /are you a (ro)?bot|making sure you.re not a bot|(robot|security) check|human verification|client challenge/,
    /安全验证|访问验证/,
  ),
);
const BLOCK_WORDS = anyOf(
  /(verify|verifying|confirm|prove) (that )?you( a|.)re (a )?(human|not a (ro)?bot)/,
  /complete the (following )?(security check|captcha|challenge)|请完成.{0,4}验证/,
  /checking (your browser|if the site connection)|(enable|turn on) (javascript|js|cookies)\b/,
  /unusual (traffic|activity) from your|you have been blocked|you don.t have permission to access/,
  /(subscribe|sign in|log in) to (continue|keep) reading/,
);
const MISSING_TITLE = titled(/(error )?404( error)?|(404\W{0,3})?(page |file )?not found/);

/** An article may quote those words, but it goes on for longer than a notice does. */
const NOTICE_CHARACTERS = 600;
const TITLED_NOTICE_CHARACTERS = 2000;

const blockPage = (): FetchFailure => new FetchFailure("blocked", "blocked by a bot check or sign-in wall");

function hasChallengeMarkup({ bytes }: HttpReply): boolean {
  return CHALLENGE_MARKUP.test(Buffer.from(bytes.subarray(0, 100_000)).toString("latin1"));
}

/** What the status and headers say went wrong, if anything. */
export function replyFailure(reply: HttpReply): FetchFailure | undefined {
  const { status, headers } = reply;
  if (headers.get("cf-mitigated") || headers.get("x-amzn-waf-action")) return blockPage();
  if (status < 400) return undefined;
  if (status === 404 || status === 410) return new FetchFailure("dead", `dead link (HTTP ${status})`);
  if (hasChallengeMarkup(reply)) return blockPage();
  const again = { retry: true, retryAfterMs: retryAfterMs(reply) };
  if (status === 429) return new FetchFailure("blocked", "rate limited (HTTP 429)", again);
  if ([401, 402, 403, 451].includes(status)) return new FetchFailure("blocked", `access denied (HTTP ${status})`);
  return new FetchFailure("failed", `the server answered HTTP ${status}`, status >= 500 ? again : {});
}

/** Recognises a notice that was served with status 200 in place of the page. */
export function noticeFailure(reply: HttpReply, document: Document | undefined): FetchFailure | undefined {
  const text = document?.blocks.map((block) => block.text).join("\n") ?? "";
  if (text.length > TITLED_NOTICE_CHARACTERS) return undefined;
  const title = document?.source.title ?? "";
  if (MISSING_TITLE.test(title)) return new FetchFailure("dead", "dead link (the page says it was not found)");
  if (BLOCK_TITLE.test(title)) return blockPage();
  if (text.length <= NOTICE_CHARACTERS && (BLOCK_WORDS.test(text) || hasChallengeMarkup(reply))) return blockPage();
  return undefined;
}
