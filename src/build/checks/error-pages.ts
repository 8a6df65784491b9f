// A framework's debug page runs to thousands of lines, and lists the app's settings. Its first lines say what went wrong.
import { Parser } from "htmlparser2";
import { maskCredentials } from "../../credentials/mask.ts";

const SHOWN_CHARACTERS = 800;
const READ_CHARACTERS = 300_000;
const STACK_TRACE = /\bTraceback\b|\b(Full|Stack|Application) ?trace\b/i;
/** Also one that is too plain to be known for a password elsewhere. */
const URL_PASSWORD = /(?<=:\/\/[^\s:/@]{0,64}:)[^\s/@]{1,128}(?=@)/g;

export const isCrash = (status: number, text: string): boolean =>
  status >= 500 || (status >= 400 && STACK_TRACE.test(text));

/** It is masked before it is cut, so that no cut can halve a credential. */
export function startOfCrash(text: string): string {
  const safe = maskCrash(text.slice(0, 10 * SHOWN_CHARACTERS));
  if (text.length <= SHOWN_CHARACTERS) return safe;
  return `${safe.slice(0, SHOWN_CHARACTERS)}\n[The error page goes on. To learn whether it holds something, expect that.]`;
}

export const maskCrash = (text: string): string => maskCredentials(text).replace(URL_PASSWORD, "[masked]");

/** What a reader sees of some HTML, without its styles and scripts. */
export function visibleText(html: string): string {
  let [text, isHidden] = ["", false];
  const parser = new Parser({
    onopentagname(name) {
      isHidden = name === "style" || name === "script";
    },
    onclosetag() {
      isHidden = false;
      text += " ";
    },
    ontext(part) {
      if (!isHidden) text += part;
    },
  });
  parser.end(html.slice(0, READ_CHARACTERS));
  return text.replace(/\s+/g, (space) => (space.includes("\n") ? "\n" : " ")).trim();
}
