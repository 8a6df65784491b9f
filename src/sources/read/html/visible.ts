// What a reader of the page would see, or could bring up by choosing a tab.
import { wordSet } from "../../../text.ts";
import type { Element } from "./tree.ts";

/** Any other tag is inline, as in a browser. */
const BLOCK_LEVEL = wordSet(`root html head body address article aside blockquote caption center dd details dialog dir
  div dl dt fieldset figcaption figure footer form frameset h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main
  menu nav noframes ol p pre search section summary table tbody td tfoot th thead tr ul xmp
  script style title template noscript svg canvas iframe object embed video audio map select textarea button input`);
const UNSEEN = wordSet(`script style title template svg canvas iframe object embed video audio map select
  textarea input datalist rt rp dialog`);
/** Struck-out text is no longer what the document says. */
const STRUCK = wordSet("s del strike");
const STRUCK_STYLE = /text-decoration(-line)?:[^;]*line-through/i;
const HIDING_STYLE = /display:\s*none|visibility:\s*hidden/i;
/** Hidden until a tab or a question is chosen. Wikipedia hides an equation's markup behind a picture of it. */
const PANEL = /tab-?(pane|content)|tabs?__?(panel|content)|accordion|collaps|faq|mathml/i;

export const isInline = ({ tag }: Element): boolean => !BLOCK_LEVEL.has(tag);

export function isUnseen(element: Element): boolean {
  const { tag, attributes } = element;
  if (UNSEEN.has(tag) || STRUCK.has(tag)) return true;
  if (tag === "noscript") return !holdsPage(element);
  if (tag === "button") return !labelsPanel(element);
  const { hidden, style, role } = attributes;
  if (style && STRUCK_STYLE.test(style)) return true;
  if (hidden === undefined && !(style && HIDING_STYLE.test(style))) return false;
  if (role === "tabpanel" || role === "region" || hidden === "until-found" || PANEL.test(attributes.class ?? ""))
    return false;
  // Pages hide their whole body until a script has run, and React streams content into hidden elements.
  return tag !== "body" && tag !== "html" && !attributes.id?.startsWith("S:");
}

/** Forums such as Discourse put a whole thread where other sites only ask for scripts to be turned on. */
function holdsPage({ children }: Element): boolean {
  return children.some((child) => typeof child !== "string" && (isPagePart(child) || holdsPage(child)));
}

const isPagePart = ({ tag, attributes: { role, id, itemprop } }: Element): boolean =>
  tag === "main" || tag === "article" || role === "main" || id === "main-outlet" || itemprop === "articleBody";

function labelsPanel({ attributes, parent }: Element): boolean {
  return attributes.role === "tab" || ("aria-expanded" in attributes && /^(h\d|dt)$/.test(parent?.tag ?? ""));
}

/** The visible text with its white space, as code is shown. */
export function rawText(node: Element | string): string {
  if (typeof node === "string") return node;
  if (isUnseen(node)) return "";
  const text = node.children.map(rawText).join("");
  return node.tag === "br" || (node.tag === "div" && !text.endsWith("\n")) ? `${text}\n` : text;
}
