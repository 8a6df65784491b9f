// anydoc leaves out equations, ticks and slide boundaries, shows hidden text, and reads 10⁶ as 106. So these are
// rewritten before it sees the file.
import { isUtf8 } from "node:buffer";
import { strToU8, zipSync } from "fflate";
import { dateOf } from "../content.ts";
import { asBuffer, decodeText } from "../decode.ts";
import { officeMathText } from "../equations.ts";
import { parseTree } from "../html/tree.ts";
import { elementsOf, type Parts, textAt, unpack } from "./archive.ts";

/** Characters for private use. One stands before raised text, and the other is the first paragraph of each slide. */
export const RAISED = "\u{10fff0}";
export const NEW_SLIDE = "\u{10fff1}";

export interface Prepared {
  bytes: Uint8Array;
  title?: string;
  date?: string;
}

const REWRITERS: [part: RegExp, rewrite: (xml: string, parts: Parts) => string][] = [
  [/^word\/(document\d*|footnotes|endnotes)\.xml$/, rewriteWord],
  [/^ppt\/slides\/[^/]+\.xml$/, rewriteSlide],
  [/^content\.xml$/, rewriteOpenDocument],
];

export async function prepared(format: string, bytes: Uint8Array): Promise<Prepared> {
  if (format === "rtf") return { bytes: Buffer.from(rewriteRtf(rtfSource(bytes)), "latin1") };
  if (format === "doc") return { bytes: (await import("./word97.ts")).rewriteWord97(bytes) };
  if (format === "ppt") return { bytes };
  // Pictures are most of a file, and are not read.
  const parts = unpack(bytes, (name) => /\.(xml|rels)$|^mimetype$/i.test(name));
  for (const [name, part] of Object.entries(parts)) {
    const rewrite = REWRITERS.find(([pattern]) => pattern.test(name))?.[1];
    if (rewrite) parts[name] = strToU8(rewrite(decodeText(part).replace(/^<\?xml[^>]*>/, ""), parts));
  }
  const properties = elementsOf(parts["docProps/core.xml"] ?? parts["meta.xml"]);
  return {
    bytes: zipSync(parts, { level: 0 }),
    title: textAt(properties, "dc:title"),
    date: dateOf(textAt(properties, "dcterms:created", "meta:creation-date")),
  };
}

const escaped = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const wordText = (text: string): string => `<w:t xml:space="preserve">${escaped(text)}</w:t>`;
const equationOf = (xml: string): string => officeMathText(parseTree(xml, { xmlMode: true }).root);
const isOn = (xml: string, tag: string): boolean => new RegExp(`<w:${tag}(\\s+w:val="(1|true|on)")?\\s*/?>`).test(xml);

/** Symbol fonts put these where other fonts have letters. Each key is a font and a character's code. */
const SYMBOLS: Record<string, string> = {
  "Wingdings FE": "☒",
  "Wingdings FD": "☒",
  "Wingdings 78": "☒",
  "Wingdings A8": "☐",
  "Wingdings 6F": "☐",
  "Wingdings 71": "☐",
  "Wingdings FC": "✓",
  "Wingdings FB": "✗",
  "Wingdings 2 52": "☒",
  "Wingdings 2 54": "☒",
  "Wingdings 2 A3": "☐",
  "Symbol 2D": "−",
  "Symbol 6D": "µ",
  "Symbol A3": "≤",
  "Symbol B0": "°",
  "Symbol B1": "±",
  "Symbol B3": "≥",
  "Symbol B4": "×",
};

function rewriteWord(xml: string, parts: Parts): string {
  return withListLevels(xml, decodeText(parts["word/styles.xml"] ?? new Uint8Array()))
    .replace(/<\/?m:oMathPara\b[^>]*>/g, "")
    .replace(/<m:oMath[\s>].*?<\/m:oMath>/gs, (equation) => `<w:r>${wordText(equationOf(equation))}</w:r>`)
    .replace(/(<w:r(?:\s[^<>]*)?>\s*<w:rPr>(?:(?!<\/?w:rPr\b).)*<\/w:rPr>\s*)(<w:t(?:\s[^<>]*)?>)([^<]*)/gs, rewriteRun)
    .replace(/<w:sym\b[^>]*>/g, (tag) => {
      const [font, code] = [tag.match(/w:font="([^"]*)/)?.[1], tag.match(/w:char="\w*(\w\w)"/)?.[1]];
      return wordText(SYMBOLS[`${font} ${code?.toUpperCase()}`] ?? " ");
    })
    .replace(/<w:fldChar\b[^<>]*[^/]>\s*<w:ffData>.*?<\/w:fldChar>/gs, (field) => {
      if (!field.includes("<w:checkBox")) return field;
      return wordText(isOn(field, field.includes("<w:checked") ? "checked" : "default") ? "☒" : "☐") + field;
    });
}

/** A clause's level may come from its style alone. anydoc would then number 1.1 as 2. */
function withListLevels(xml: string, styles: string): string {
  const numbering = new Map<string | undefined, string>();
  for (const style of styles.split("<w:style ")) {
    const levelAndList = style.match(/<w:numPr>\s*<w:ilvl [^>]*>\s*<w:numId [^>]*>\s*<\/w:numPr>/)?.[0];
    if (levelAndList) numbering.set(style.match(/w:styleId="([^"]*)/)?.[1], levelAndList);
  }
  const unnumbered = /<w:pStyle w:val="([^"]*)"\s*\/>(?!(?:(?!<\/w:pPr>).){0,500}<w:numPr>)/gs;
  return xml.replace(unnumbered, (tag, style) => tag + (numbering.get(style) ?? ""));
}

function rewriteRun(run: string, properties: string, opening: string, text: string): string {
  if (properties.includes("<w:vanish") && isOn(properties, "vanish")) return properties + opening;
  return /w:val="superscript"|<w:position w:val="([4-9]|\d\d)/.test(properties)
    ? properties + opening + RAISED + text
    : run;
}

function rewriteSlide(xml: string): string {
  const mark = `<p:sp><p:txBody><a:p><a:r><a:t>${NEW_SLIDE}</a:t></a:r></a:p></p:txBody></p:sp>`;
  return xml
    .replace(/<p:spTree\b[^>]*>/, `$&${mark}`)
    .replace(/<a14:m\b.*?<\/a14:m>/gs, (equation) => `<a:r><a:t>${escaped(equationOf(equation))}</a:t></a:r>`)
    .replace(/<a:rPr\b[^<>]*\sbaseline="[1-9](?:(?!<\/a:r>).)*?<a:t>/gs, `$&${RAISED}`);
}

const STRUCK_STYLE = '<style:text-properties style:text-line-through-style="solid"/>';
export const RAISED_STYLE = /text-position="(super|[1-9])/;

/** The names of an OpenDocument's styles that have a property. */
export function stylesWith(xml: string, property: RegExp): Set<string | undefined> {
  const styles = xml.match(/<style:style\b(?:(?!<style:style\b|<office:body).)*/gs) ?? [];
  return new Set(
    styles.filter((style) => property.test(style)).map((style) => style.match(/style:name="([^"]*)/)?.[1]),
  );
}

function rewriteOpenDocument(xml: string): string {
  const raised = stylesWith(xml, RAISED_STYLE);
  const mark = `<draw:frame presentation:class="title"><draw:text-box><text:p>${NEW_SLIDE}</text:p></draw:text-box></draw:frame>`;
  return xml
    .replace(/<text:span text:style-name="([^"]*)">/g, (tag, style) => (raised.has(style) ? tag + RAISED : tag))
    .replace(/<style:text-properties\b[^<>]*text:display="none"[^<>]*\/>/g, STRUCK_STYLE)
    .replace(/<text:page-number\b[^<>]*>[^<]*<\/text:page-number>/g, "")
    .replace(/<draw:page\s[^>]*[^/]>/g, `$&${mark}`);
}

/** RTF spells a character as its UTF-16 units, and `?` for programs that know none. */
const rtfEscaped = (text: string): string =>
  `{\\uc1${text.replace(/[\s\S]/g, (unit) => `\\u${(unit.charCodeAt(0) << 16) >> 16}?`)}}`;

/** Scripts often write plain UTF-8 into RTF, which the format would take for another encoding. */
function rtfSource(bytes: Uint8Array): string {
  return isUtf8(bytes) ? decodeText(bytes).replace(/[^\0-\x7f]+/g, rtfEscaped) : asBuffer(bytes).toString("latin1");
}

function rewriteRtf(rtf: string): string {
  return rtf
    .replace(/(?<!\\)\\(deleted|v)(?![a-z])/g, "\\strike")
    .replace(
      /\\(?:super(?![a-z])|up(?:[4-9]|\d\d+)(?!\d))(?:\\[a-z]+-?\d*(?!\d)|\s|\{\\\*\\updnprop\d+\})*(?=[-+\d])/g,
      `$&${rtfEscaped(RAISED)}`,
    );
}
