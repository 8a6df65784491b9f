const SCRIPTS: [RegExp, string][] = [
  [/[\p{Script=Hiragana}\p{Script=Katakana}]/u, "ja"],
  [/\p{Script=Hangul}/u, "ko"],
  [/\p{Script=Han}/u, "zh"],
];

/** The first candidate that is a language's tag or English name. Failing that, a guess from the topic's script. */
export function languageTag(candidates: (string | undefined)[], topic: string): string {
  const tag = candidates.map((candidate) => candidate && tagOf(candidate)).find(Boolean);
  // A quoted name in another script does not make the topic foreign.
  const mostlyLatin = (topic.match(/\p{Script=Latin}+/gu)?.length ?? 0) > topic.replace(/[\0-\u024f]/gu, "").length;
  return tag || (!mostlyLatin && SCRIPTS.find(([script]) => script.test(topic))?.[1]) || "en";
}

function tagOf(candidate: string): string | undefined {
  const names = new Intl.DisplayNames("en", { type: "language", fallback: "none" });
  if (/^[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2})?$/i.test(candidate)) return names.of(candidate) ? candidate : undefined;
  const letters = [..."abcdefghijklmnopqrstuvwxyz"];
  const tags = letters.flatMap((first) => letters.map((second) => first + second));
  return tags.find((tag) => names.of(tag)?.toLowerCase() === candidate.toLowerCase());
}
