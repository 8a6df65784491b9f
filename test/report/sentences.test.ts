import fc from "fast-check";
import { expect, test } from "vitest";
import { splitSentences } from "../../src/report/sentences.ts";

test.each([
  ["Dr. Smith met Prof. J. R. Jones in St. Louis.", "They left."],
  ["Growth was 3.5% in 2021, or $1.2 bn.", "It fell to 0.4% later."],
  ["The U.S. Navy and Acme Inc. paid approx. 40 each (see Fig. 2).", "No. 5 sank."],
  ["It was sold in the U.S.", "The rest stayed."],
  ["It was sold in the U.K. [P1]", "Buyers complained [P2].", "Few left. [P3][P4]"],
  ["Metals, e.g. The Nickel Kind, rust as Lee et al. (2020) found.", "Why?", "Nobody knows!"],
  ['She said "Stop."', "iPhone sales rose."],
  ["Run `a. B` on Node.js 20.19.", "`npm` is enough."],
  ["Das gilt z. B. Montags.", "Sonst nicht."],
])("splits %j and what follows", (...sentences) => {
  expect(splitSentences(sentences.join(" "))).toEqual(sentences);
});

test("splits Chinese, which has no spaces", () => {
  const sentences = ["增长率为3.5%[P1]。", "他说：“可以。”[P2]", "真的吗？", "是的。"];
  expect(splitSentences(sentences.join(""))).toEqual(sentences);
});

test("never loses or adds a character", () => {
  const piece = fc.constantFrom("Dr.", " ", ".", "A", "b", "3.5", "。", "`", "[P1]", '"', "?", "😀");
  const squeezed = (text) => text.replaceAll(" ", "");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40 }), (pieces) => {
      expect(squeezed(splitSentences(pieces.join("")).join(""))).toBe(squeezed(pieces.join("")));
    }),
    { seed: 7, numRuns: 500 },
  );
});
