// Writes equations on one line, such as `a/(b+c)`, so that a power or a fraction keeps its value.
import { childrenOf, type Element } from "./html/tree.ts";

const grouped = (text: string): string => (/^[-−]?[\p{L}\p{N}.]*$|^\([^()]*\)$/u.test(text) ? text : `(${text})`);

/** Whether raised text needs a `^` before it: 10⁶ is not 106 and 2ⁿ is not 2n, but 1ˢᵗ is 1st. */
export function needsCaret(before: string, raised: string): boolean {
  return /^[-−–+]?\d/.test(raised) ? /\S$/.test(before) : /\d$/.test(before) && /^[-−(]|^[a-df-nq-z]\b/i.test(raised);
}

export function mathMlText(node: Element | string): string {
  if (typeof node === "string") return node.trim();
  const tag = node.tag.replace(/^.*:/, "");
  if (tag.startsWith("annotation") || tag === "mphantom") return "";
  const parts = node.children.filter((child) => typeof child !== "string" || child.trim()).map(mathMlText);
  const [first = "", second = "", third = ""] = parts.map(grouped);
  switch (tag) {
    case "mfrac":
      return `${first}/${second}`;
    case "msup":
    case "mover":
      return `${parts[0]}^${second}`;
    case "msub":
    case "munder":
      return `${parts[0]}_${second}`;
    case "msubsup":
    case "munderover":
      return `${parts[0]}_${second}^${third}`;
    case "msqrt":
      return `√${grouped(joined(parts))}`;
    case "mroot":
      return `${first}^(1/${second})`;
    case "mfenced":
      return `(${parts.join(", ")})`;
    case "mtable":
      return `[${parts.join("; ")}]`;
    case "mtr":
      return parts.join(", ");
    default:
      return joined(parts);
  }
}

/** 2 and ½ side by side are not 21/2. */
const joined = (parts: string[]): string =>
  parts.reduce((text, part) => text + (/\d$/.test(text) && /^\d/.test(part) ? " " : "") + part, "");

/** What stands before a part of an Office equation. */
const OPERATORS: Record<string, string> = { "m:num": "", "m:den": "/", "m:sup": "^", "m:sub": "_" };

export function officeMathText(node: Element | string): string {
  if (typeof node === "string") return node.includes("\n") ? node.trim() : node;
  if (node.tag === "w:del") return "";
  const text = joined(node.children.map(officeMathText));
  if (node.tag in OPERATORS) return text && OPERATORS[node.tag] + grouped(text);
  if (node.tag === "m:rad") return `√${grouped(text)}`;
  if (node.tag === "m:d") return `(${text})`;
  if (node.tag === "m:deg") return text && `[${text}]`;
  if (node.tag === "m:fName") return `${text} `;
  if (node.tag === "m:naryPr") return childrenOf(node, "m:chr")[0]?.attributes["m:val"] ?? "∫";
  return text;
}
