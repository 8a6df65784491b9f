// Books and exported documents strike out or raise text by a class, where a page's author would use a tag.
import type { Tree } from "./tree.ts";

const MEANINGS: [tag: string, declaration: RegExp][] = [
  ["s", /text-decoration(?:-line)?:[^;{}]{0,40}line-through/g],
  ["sup", /vertical-align: ?super/g],
  ["sup", /position: relative;\s+top: -0\.[3-6]\d?em/g],
];
const CLASS_SELECTOR = /^(?:span)?\.([\w-]+)$/;
const LONGEST_RULE = 600;

/** Gives each span the tag that its class stands for. `css` may be a whole page, and only rules for one class count. */
export function applyStyles({ elements }: Tree, css: string): void {
  const tags = new Map<string, string>();
  for (const [tag, declaration] of MEANINGS) {
    for (const { index } of css.matchAll(declaration)) {
      const before = css.slice(Math.max(0, index - LONGEST_RULE), index + 1);
      const [selectors = "", body = "}"] = before.split("{").slice(-2);
      if (/[}<]/.test(body)) continue;
      for (const selector of selectors.slice(selectors.search(/(?<=^|\}|<style[^>]*>)[^<}]*$/)).split(",")) {
        const name = selector.trim().match(CLASS_SELECTOR)?.[1];
        if (name) tags.set(name, tag);
      }
    }
  }
  for (const element of elements) {
    if (element.tag !== "span") continue;
    const { class: classes, style } = element.attributes;
    if (style && /vertical-align: ?super/.test(style)) element.tag = "sup";
    if (tags.size > 0) for (const name of classes?.split(" ") ?? []) element.tag = tags.get(name) ?? element.tag;
  }
}
