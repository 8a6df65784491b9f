import { hasWords } from "../../text.ts";
import { chainOf, type SearchName } from "./choice.ts";
import { fuse } from "./fusion.ts";
import type { Answer } from "./providers/ask.ts";
import type { SearchResult, WebOptions } from "./types.ts";

type Ask = (provider: SearchName) => Promise<Answer>;
type NamedAnswer = Answer & { provider: SearchName };

/** Asks the chosen providers together and merges what they list. */
export async function searchAll(query: string, options: WebOptions, ask: Ask): Promise<SearchResult> {
  if (!hasWords(query)) return { hits: [], failures: [] };

  // A provider may be named twice, once by itself and once in a chain.
  const asked = new Map<SearchName, Promise<NamedAnswer>>();
  function askOnce(provider: SearchName): Promise<NamedAnswer> {
    const answer = asked.get(provider) ?? ask(provider).then((given) => ({ ...given, provider }));
    asked.set(provider, answer);
    return answer;
  }

  async function askChain(entry: string): Promise<NamedAnswer[]> {
    const answers: NamedAnswer[] = [];
    for (const provider of chainOf(entry)) {
      const answer = await askOnce(provider);
      answers.push(answer);
      if ("listings" in answer) break;
    }
    return answers;
  }

  const chains = options.providers.map(askChain);
  // Searches that are paid for get to commit, even if another one throws.
  await Promise.allSettled(chains);
  const answers = [...new Set((await Promise.all(chains)).flat())];
  return {
    hits: fuse(
      answers.filter((answer) => "listings" in answer),
      options,
    ),
    failures: answers.flatMap((answer) =>
      "failure" in answer ? [{ provider: answer.provider, reason: answer.failure }] : [],
    ),
  };
}
