import { Parser } from "htmlparser2";
import { oneLine } from "../../../text.ts";
import { SkippingTokenizer } from "./tokenizer.ts";

export interface Element {
  tag: string;
  attributes: Record<string, string>;
  children: (Element | string)[];
  parent?: Element;
  /** Its place in the tree's `elements`. */
  index: number;
}

export interface Tree {
  root: Element;
  /** Every element in the order of the page, so a parent comes before its children. */
  elements: Element[];
}

interface TreeOptions {
  xmlMode?: boolean;
  /** As in XHTML, where `<title/>` is closed. */
  recognizeSelfClosing?: boolean;
  /** The attributes to keep. By default, all. */
  attributes?: Set<string>;
  /** Elements whose contents are left out. */
  emptied?: Set<string>;
}

/** Deeper elements are laid side by side, as browsers do, so that walking the tree cannot overflow the stack. */
const DEEPEST = 400;

export function parseTree(html: string, { attributes, emptied, ...syntax }: TreeOptions = {}): Tree {
  const root: Element = { tag: "root", attributes: {}, children: [], parent: undefined, index: 0 };
  const elements = [root];
  const open = [root];
  /** How many elements are open inside an emptied one, itself included. */
  let emptiedDepth = 0;

  function onopentagname(tag: string): void {
    if (emptiedDepth > 0) {
      emptiedDepth++;
      return;
    }
    const parent = open[Math.min(open.length - 1, DEEPEST)] ?? root;
    const element = { tag, attributes: {}, children: [], parent, index: elements.length };
    parent.children.push(element);
    elements.push(element);
    open.push(element);
    if (emptied?.has(tag)) emptiedDepth = 1;
  }

  function onattribute(name: string, value: string): void {
    if (emptiedDepth > 1 || attributes?.has(name) === false) return;
    (open.at(-1) ?? root).attributes[name] ??= value;
  }

  function ontext(text: string): void {
    if (emptiedDepth === 0) open.at(-1)?.children.push(text);
  }

  function onclosetag(): void {
    if (emptiedDepth > 0) emptiedDepth--;
    if (emptiedDepth === 0) open.pop();
  }

  new Parser({ onopentagname, onattribute, ontext, onclosetag }, { Tokenizer: SkippingTokenizer, ...syntax }).end(html);
  return { root, elements };
}

export function childrenOf(element: Element, ...tags: string[]): Element[] {
  return element.children.filter((child): child is Element => typeof child !== "string" && tags.includes(child.tag));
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

export function isWithin(element: Element, container: Element): boolean {
  let current: Element | undefined = element;
  while (current && current.index > container.index) current = current.parent;
  return current === container;
}

/** Adds up a measure of the items, for each element over all the items inside it. */
export function totalsOf<Item extends { element: Element }>(
  { elements }: Tree,
  items: Item[],
  measure: (item: Item) => number,
): (element: Element) => number {
  const totals = new Float64Array(elements.length);
  const totalOf = ({ index }: Element): number => totals[index] ?? 0;
  for (const item of items) totals[item.element.index] = totalOf(item.element) + measure(item);
  for (let index = elements.length - 1; index > 0; index--) {
    const parent = elements[index]?.parent;
    if (parent) totals[parent.index] = totalOf(parent) + (totals[index] ?? 0);
  }
  return totalOf;
}
