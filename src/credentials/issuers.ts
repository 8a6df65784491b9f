// Tokens in their issuers' own formats. The patterns are secretlint's.
import { rules } from "@secretlint/secretlint-rule-preset-recommend";

export interface IssuedToken {
  kind: string;
  value: string;
}

/** These report a whole URL, file or key, or let a comment in the text switch masking off. find.ts has their cases. */
const UNUSED_RULES = /-(aws|basicauth|database-connection-string|filter-comments|gcp|privatekey)$/;
/** Every token is such a word. Giving the rules only these spares them nearly all of a text. */
// V8 finds a repeat that is spelled out twice as fast as one that is counted.
const LONG_WORD = new RegExp(`${"[\\w+/=.:-]".repeat(24)}+`, "g");
const SPELLINGS: Record<string, string> = { github: "GitHub", gitlab: "GitLab", npm: "npm", openai: "OpenAI" };

type Rule = (typeof rules)[number];
type Scanner = { file(source: { content: string; filePath: string }): void };

let reported: IssuedToken[] = [];

/** Secretlint's own runner is asynchronous and made for files, so each rule is given the two functions that it calls. */
function scannerFor(rule: Rule): Scanner {
  const issuer: string = rule.meta.id.replace("@secretlint/secretlint-rule-", "");
  const kind = `${SPELLINGS[issuer] ?? issuer.replace(/^./, (first) => first.toUpperCase())} token`;
  const context = {
    createTranslator: () => (_message: string, facts: Record<string, string>) =>
      facts.TOKEN ?? facts.KEY ?? facts.ID ?? facts.URL,
    report: ({ message }: { message?: string }) => message && reported.push({ kind, value: message }),
  };
  return rule.create(context as never, {}) as Scanner;
}

const scanners = rules.filter(({ meta }) => !UNUSED_RULES.test(meta.id)).map(scannerFor);

export function findIssuedTokens(text: string): IssuedToken[] {
  const content = [...new Set(text.match(LONG_WORD))].join("\n");
  if (!content) return [];
  reported = [];
  for (const scanner of scanners) scanner.file({ content, filePath: "text" });
  return reported;
}
