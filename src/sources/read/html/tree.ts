import { Parser, type ParserOptions } from "htmlparser2";
import { oneLine } from "../../../text.ts";

export interface Element {
  tag: string;
  attributes: Record<string, string>;
  children: (Element | string)[];
  parent?: Element;
}

export interface Tree {
  root: Element;
  /** Every element in the order of the page, so a parent comes before its children. */
  elements: Element[];
}

/** Deeper elements are laid side by side, as browsers do, so that walking the tree cannot overflow the stack. */
const DEEPEST = 400;

export function parseTree(html: string, options?: ParserOptions): Tree {
  const root: Element = { tag: "root", attributes: {}, children: [] };
  const elements = [root];
  const open = [root];
  const parser = new Parser(
    {
      onopentag(tag, attributes) {
        const parent = open[Math.min(open.length - 1, DEEPEST)] ?? root;
        const element = { tag, attributes, children: [], parent };
        parent.children.push(element);
        elements.push(element);
        open.push(element);
      },
      ontext: (text) => void (open.at(-1) ?? root).children.push(text),
      onclosetag: () => void open.pop(),
    },
    options,
  );
  parser.end(html);
  return { root, elements };
}

export function textIn(element: Element): string {
  const raw = (node: Element | string): string => (typeof node === "string" ? node : node.children.map(raw).join(""));
  return oneLine(raw(element));
}

/** The element and those around it, innermost first. */
export function lineageOf(element: Element): Element[] {
  const lineage = [];
  for (let current: Element | undefined = element; current; current = current.parent) lineage.push(current);
  return lineage;
}
