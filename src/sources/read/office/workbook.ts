// SheetJS shows struck-out values as live ones, reads 10⁶ as 106, and leaves out text boxes. These are taken from the XML.
import { posix } from "node:path";
import { utils } from "@e965/xlsx";
import { strToU8, zipSync } from "fflate";
import type { Block } from "../../types.ts";
import { asBuffer, decodeText } from "../decode.ts";
import { needsCaret } from "../equations.ts";
import { childrenOf, type Element, isWithin, textIn } from "../html/tree.ts";
import { elementsOf, type Parts, textAt, unpack } from "./archive.ts";
import { RAISED_STYLE, stylesWith } from "./prepare.ts";

/** Stands for a whole cell, since an empty one would say that there never was a value. */
export const STRUCK_OUT = "[struck out]";
const STRIKE = /<strike(\s+val="(1|true)")?\s*\/?>/;
const HOLDS_TEXT = /^xl\/(sharedStrings|worksheets\/[^/]+)\.xml$/;

export interface Workbook {
  bytes: Uint8Array;
  /** By the name of their sheet. */
  textBoxes: Map<string, Block[]>;
}

export function preparedWorkbook(bytes: Uint8Array): Workbook {
  if (asBuffer(bytes).toString("latin1", 0, 2) !== "PK") return { bytes, textBoxes: new Map() };
  const parts = unpack(bytes, (name) => /\.(xml|rels|bin|vml)$|^mimetype$/i.test(name));
  const struck = struckStyles(decodeText(parts["xl/styles.xml"] ?? new Uint8Array()));
  const openDocument = parts["content.xml"];
  if (openDocument) parts["content.xml"] = strToU8(rewriteOpenSheets(decodeText(openDocument)));
  for (const [name, part] of Object.entries(parts)) {
    const needsRewriting = HOLDS_TEXT.test(name) && (struck.size > 0 || asBuffer(part).includes("<rPr>"));
    if (needsRewriting) parts[name] = strToU8(withoutStruckCells(rewriteRuns(decodeText(part)), struck));
  }
  return { bytes: zipSync(parts, { level: 0 }), textBoxes: textBoxesOf(parts) };
}

/** The numbers of the cell styles whose font is struck through. */
function struckStyles(styles: string): Set<number> {
  const listed = (list: string, item: string): string[] =>
    styles
      .match(new RegExp(`<${list}\\b.*?</${list}>`, "s"))?.[0]
      .split(new RegExp(`<${item}\\b`))
      .slice(1) ?? [];
  const isStruck = listed("fonts", "font").map((font) => STRIKE.test(font));
  const fonts = listed("cellXfs", "xf").map((style) => Number(style.match(/fontId="(\d+)/)?.[1]));
  return new Set(fonts.flatMap((font, style) => (isStruck[font] ? style : [])));
}

/** Runs are the parts of a cell's text that have a font of their own. */
function rewriteRuns(xml: string): string {
  return xml.replace(/<r>.*?<\/r>/gs, (run, at) => {
    if (STRIKE.test(run)) return "<r><t></t></r>";
    if (!run.includes('val="superscript"')) return run;
    const before = xml.slice(Math.max(0, at - 20), at).match(/(.)<\/t>\s*<\/r>\s*$/)?.[1] ?? "";
    return run.replace(/(<t\b[^>]*>)([^<]*)/, (all, tag, text) => (needsCaret(before, text) ? `${tag}^${text}` : all));
  });
}

function withoutStruckCells(xml: string, struck: Set<number>): string {
  return xml.replace(/<c (r="\w+")[^<>]*?\bs="(\d+)"[^<>]*(?<!\/)>.+?<\/c>/gs, (cell, address, style) =>
    struck.has(Number(style)) ? `<c ${address} t="inlineStr"><is><t>${STRUCK_OUT}</t></is></c>` : cell,
  );
}

function rewriteOpenSheets(xml: string): string {
  const [struck, raised] = [stylesWith(xml, /text-line-through-(style|type)="(?!none)/), stylesWith(xml, RAISED_STYLE)];
  if (struck.size + raised.size === 0) return xml;
  return xml
    .replace(/(.?)<text:span text:style-name="([^"]*)">([^<]*)/gs, (span, before, style, text) => {
      if (struck.has(style)) return span.slice(0, span.length - text.length);
      return raised.has(style) && needsCaret(before, text) ? `${before}^${span.slice(before.length)}` : span;
    })
    .replace(/<table:table-cell ([^<>]*)(?<!\/)>.*?<\/table:table-cell>/gs, (cell, attributes) => {
      if (!struck.has(attributes.match(/table:style-name="([^"]*)/)?.[1])) return cell;
      const spans = attributes.match(/table:number-[\w-]+="\d+"/g)?.join(" ") ?? "";
      return `<table:table-cell office:value-type="string" ${spans}><text:p>${STRUCK_OUT}</text:p></table:table-cell>`;
    });
}

function textBoxesOf(parts: Parts): Map<string, Block[]> {
  const sheetPaths = relationsOf("xl/workbook.xml", parts);
  const sheets = elementsOf(parts["xl/workbook.xml"]).filter(({ tag }) => tag === "sheet");
  return new Map(
    sheets.map(({ attributes: { name = "", "r:id": id } }) => {
      const related = [...relationsOf(sheetPaths.get(id) ?? "", parts).values()];
      const drawings = related.filter((path) => /\/drawing\d*\.xml$/.test(path));
      return [name, drawings.flatMap((path) => drawnText(elementsOf(parts[path]), name))];
    }),
  );
}

/** The paths of the parts that a part refers to, by their ids. */
function relationsOf(path: string, parts: Parts): Map<string | undefined, string> {
  const { dir, base } = posix.parse(path);
  return new Map(
    elementsOf(parts[`${dir}/_rels/${base}.rels`]).map(({ attributes: { Id, Target = "" } }) => [
      Id,
      posix.resolve("/", dir, Target).slice(1),
    ]),
  );
}

function drawnText(elements: Element[], sheet: string): Block[] {
  const blocks: Block[] = [];
  let place = sheet;
  let fallback: Element | undefined;
  for (const element of elements) {
    if (element.tag === "xdr:from") {
      const corner = childrenOf(element, "xdr:row", "xdr:col");
      const [r = 0, c = 0] = ["xdr:row", "xdr:col"].map((tag) => Number(textAt(corner, tag)));
      place = `${sheet}!${utils.encode_cell({ r, c })}`;
    } else if (element.tag === "mc:Fallback") {
      fallback = element;
    } else if (element.tag === "a:p" && !(fallback && isWithin(element, fallback)) && textIn(element)) {
      blocks.push({ type: "text", text: textIn(element), place });
    }
  }
  return blocks;
}
