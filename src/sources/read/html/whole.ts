// Manuals, threads and reference pages keep everything but their navigation: a lost answer is worse than a kept menu.
import { type HtmlBlock, isLinks } from "./blocks.ts";
import { isContents, isNavigation, type LabelOf } from "./furniture.ts";
import { type Element, type Tree, totalsOf } from "./tree.ts";

/** Less than this share of a page's prose is not its main part, whatever the markup says. */
const MAIN_SHARE = 0.3;

export function wholePage(tree: Tree, blocks: HtmlBlock[], labelOf: LabelOf): HtmlBlock[] {
  const length = totalsOf(tree, blocks, ({ text }) => text.length);
  const prose = totalsOf(tree, blocks, (block) => (isLinks(block) ? 0 : block.text.length - block.linked));
  const links = totalsOf(tree, blocks, (block) => block.links?.length ?? 0);
  const [main, ...others] = tree.elements.filter((element) => isMain(element) && length(element) > 0);
  const hasMain =
    main && others.every((other) => length(other) <= length(main)) && prose(main) >= MAIN_SHARE * prose(tree.root);
  const region = hasMain ? main : tree.root;

  function isMenu(element: Element): boolean {
    // A page of contents is its list of links.
    if (length(element) > 0.6 * length(region) && prose(element) >= prose(region) / 2) return false;
    if (hasMain && isContents(element) && length(element) > length(region) / 2) return false;
    if (isNavigation(element)) return prose(element) < Math.max(500, length(element) / 2);
    // One link alone may name who wrote a reply.
    return (
      links(element) > 1 &&
      labelOf(element) === "furniture" &&
      !isContents(element) &&
      prose(element) < Math.min(150, length(element) / 2)
    );
  }

  // Parents come before their children.
  const isKept = new Uint8Array(tree.elements.length);
  isKept[region.index] = 1;
  for (const element of tree.elements) {
    if (element.parent && isKept[element.parent.index] && length(element) > 0 && !isMenu(element))
      isKept[element.index] = 1;
  }
  return blocks.filter(({ element }) => isKept[element.index]);
}

const isMain = ({ tag, attributes }: Element): boolean => tag === "main" || attributes.role === "main";
