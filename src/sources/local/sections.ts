import { cutBlocks, type PassageText } from "../passages.ts";
import type { Analysed } from "../ranking.ts";
import { fileNameOf } from "../read/format.ts";
import { termsOf } from "../terms.ts";
import type { Document, Source } from "../types.ts";

/** The index ranks sections: a short document whole, and a long one about a page at a time. */
const SECTION_LENGTH = 4000;

export function sectionsOf({ blocks, source }: Document): PassageText[][] {
  const sections: PassageText[][] = [];
  let length = Infinity;
  for (const passage of cutBlocks(blocks, source)) {
    if (length + passage.text.length > SECTION_LENGTH) {
      sections.push([]);
      length = 0;
    }
    sections.at(-1)?.push(passage);
    length += passage.text.length;
  }
  return sections;
}

export function analyseSection({ title, url }: Source, passages: PassageText[]): Analysed {
  const fileWords = fileNameOf(url)
    .replace(/\.\w+$/, "")
    .split(/[-_. ]/)
    .filter((word) => /^\p{L}+\d?$/u.test(word));
  const headings = new Set(passages.flatMap(({ heading }) => heading?.split(" › ") ?? []));
  return {
    title: termsOf(title),
    body: termsOf([...fileWords, ...headings, ...passages.map((passage) => passage.text)].join("\n")),
  };
}

/** A title as another text would mention it: "Mercury (planet)" and "Springfield, Ohio" lose their qualifiers. */
export function nameOf(title: string): string {
  return termsOf(title.split(/ \(|, |\.\w{2,4}$/, 1)[0] ?? "").join(" ");
}
