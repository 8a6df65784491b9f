import { type HtmlBlock, isLinks } from "./blocks.ts";
import { comparable, descriptionFinder, type Metadata } from "./metadata.ts";

const LABEL =
  /^\W*(advert(isement)?s?|anzeige|werbung|publicidad|publicité|sponsored|loading|share( this)?( \w+)?|(\d+ )?comments?)\W*$/i;
const POINTER = /^\W*(read (more|also|next)|also read|see also|related( \w+)?|more|watch|tags?|filed under)\s?:/i;
const APPEAL =
  /\b(sign up (for|to|here)|subscribe (to|now|here|today)|click here|follow .{1,60} on (twitter|facebook|instagram)|all rights reserved)\b/i;

/** Drops what sites slip in among an article's paragraphs, and what trails after the last of them. */
export function trimArticle(blocks: HtmlBlock[], { headline, title }: Metadata): HtmlBlock[] {
  const kept = blocks.filter((block, index) => {
    if (block.element === headline) return !comparable(title ?? "").includes(comparable(block.text).slice(0, 20));
    if (/^(table|pre)$/.test(block.element.tag)) return true;
    if (isLinks(block)) return isPartOfText(block, blocks[index - 1]);
    if (LABEL.test(block.text.slice(0, 60))) return false;
    const isAtEdge = index < 2 || index >= blocks.length - 4;
    const isAside = block.linked > 0 && block.text.length < 300;
    return !(isAside && (POINTER.test(block.text) || (isAtEdge && APPEAL.test(block.text))));
  });
  return kept.slice(0, kept.findLastIndex((block) => block.type !== "heading") + 1);
}

/** A bare address, or a sentence that happens to be a link. Other links on their own line lead to other stories. */
function isPartOfText({ text, element }: HtmlBlock, previous: HtmlBlock | undefined): boolean {
  if (POINTER.test(text) || !previous || element.tag !== "p") return false;
  return /^(https?:|www\.)/.test(text) || (text.endsWith(".") && !isLinks(previous));
}

/** The summary under the headline, which many sites keep outside the element that holds the article. */
export function standfirstOf(page: HtmlBlock[], article: HtmlBlock[], metadata: Metadata): HtmlBlock[] {
  const start = page.findIndex((block) => block.element === metadata.headline);
  const findDescription = descriptionFinder(metadata, 40, 40);
  const isDescription = (block: HtmlBlock): boolean => findDescription(block.text.slice(0, 200)) === 0;
  if (start < 0 || article.some(isDescription)) return [];
  return page
    .slice(start + 1, start + 12)
    .filter((block) => isDescription(block) && !isLinks(block) && block.text.length > 100)
    .slice(0, 1);
}
