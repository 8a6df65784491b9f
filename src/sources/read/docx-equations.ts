import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { type Element, parseTree } from "./html/tree.ts";

const BODY = "word/document.xml";

/** What stands before a part of an equation when it is written on one line. */
const OPERATORS: Record<string, string> = { "m:num": "", "m:den": "/", "m:sup": "^", "m:sub": "_" };

export const isMarkup = (name: string): boolean => /\.(xml|rels)$/.test(name);

/** The converter leaves equations out, and sentences with holes in them. This rewrites each as text, such as `a/(b+c)`. */
export function withEquationsAsText(docx: Uint8Array): Uint8Array {
  const body = strFromU8(unzipSync(docx, { filter: ({ name }) => name === BODY })[BODY] ?? new Uint8Array());
  if (!body.includes("<m:oMath")) return docx;
  const rewritten = body.replace(/<\/?m:oMathPara\b[^>]*>/g, "").replace(/<m:oMath\b.*?<\/m:oMath>/gs, (equation) => {
    const text = written(parseTree(equation, { xmlMode: true }).root);
    return `<w:r><w:t xml:space="preserve">${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</w:t></w:r>`;
  });
  const parts = unzipSync(docx, { filter: ({ name }) => isMarkup(name) });
  return zipSync({ ...parts, [BODY]: strToU8(rewritten) }, { level: 0 });
}

function written(node: Element | string): string {
  if (typeof node === "string") return node;
  const text = node.children.map(written).join("");
  const grouped = /^[\p{L}\p{N}.]*$|^\([^()]*\)$/u.test(text) ? text : `(${text})`;
  if (node.tag in OPERATORS) return text && OPERATORS[node.tag] + grouped;
  if (node.tag === "m:rad") return `√${grouped}`;
  if (node.tag === "m:d") return `(${text})`;
  if (node.tag === "m:deg") return text && `[${text}]`;
  if (node.tag === "m:fName") return `${text} `;
  if (node.tag === "m:naryPr") return symbolOf(node) ?? "∫";
  return text;
}

function symbolOf({ children }: Element): string | undefined {
  const symbol = children.find((child): child is Element => typeof child !== "string" && child.tag === "m:chr");
  return symbol?.attributes["m:val"];
}
