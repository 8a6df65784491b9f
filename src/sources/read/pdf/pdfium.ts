import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { init } from "@embedpdf/pdfium";
import { UnreadableError } from "../errors.ts";

const wasmBinary = readFileSync(createRequire(import.meta.url).resolve("@embedpdf/pdfium/pdfium.wasm"));

/** Chrome's PDF engine, as WebAssembly. Its C interface hands out documents, pages and the like as numbers. */
export const pdfium = await init({ wasmBinary: new Uint8Array(wasmBinary).buffer });
pdfium.PDFiumExt_Init();

const runtime = pdfium.pdfium as typeof pdfium.pdfium & {
  HEAPU8: Uint8Array;
  HEAP32: Int32Array;
  HEAPF32: Float32Array;
  HEAPF64: Float64Array;
};
const { malloc, free } = runtime.wasmExports;

/** The same functions without the library's wrappers, which cost more than a call about one character does. */
export const direct = runtime.wasmExports as unknown as typeof pdfium;

/** Where PDFium writes the numbers that a call gives back. */
export const OUT = malloc(64);
export const intOut = (index: number): number => runtime.HEAP32[OUT / 4 + index] as number;
export const floatOut = (index: number): number => runtime.HEAPF32[OUT / 4 + index] as number;
export const doubleOut = (index: number): number => runtime.HEAPF64[OUT / 8 + index] as number;

export const OBJECT = { text: 1, path: 2, image: 3, form: 5 };
const PASSWORD_ERROR = 4;
const DRAW_ANNOTATIONS = 0x01;
const RGBA_ORDER = 0x10;
const WHITE = 0xffffffff;
const MOST_PIXELS = 12e6;

export interface Pdf {
  handle: number;
  /** The handle of its form's fields. */
  form: number;
  pages: number;
}

export interface Bitmap {
  /** Red, green, blue and alpha. */
  data: Uint8Array;
  width: number;
  height: number;
}

export async function withPdf<Value>(bytes: Uint8Array, use: (pdf: Pdf) => Promise<Value>): Promise<Value> {
  const copy = malloc(bytes.length);
  runtime.HEAPU8.set(bytes, copy);
  const handle = pdfium.FPDF_LoadMemDocument(copy, bytes.length, "");
  if (!handle) {
    free(copy);
    throw pdfium.FPDF_GetLastError() === PASSWORD_ERROR
      ? new UnreadableError("encrypted", "encrypted: the PDF needs a password; save a copy without one")
      : new UnreadableError("broken", "broken PDF: it is damaged or cut short");
  }
  const formInfo = pdfium.PDFiumExt_OpenFormFillInfo();
  const form = pdfium.PDFiumExt_InitFormFillEnvironment(handle, formInfo);
  try {
    return await use({ handle, form, pages: pdfium.FPDF_GetPageCount(handle) });
  } finally {
    pdfium.PDFiumExt_ExitFormFillEnvironment(form);
    pdfium.PDFiumExt_CloseFormFillInfo(formInfo);
    pdfium.FPDF_CloseDocument(handle);
    free(copy);
  }
}

/** Pages are counted from 1. */
export async function withPage<Value>(pdf: Pdf, number: number, use: (page: number) => Promise<Value>): Promise<Value> {
  const page = pdfium.FPDF_LoadPage(pdf.handle, number - 1);
  if (!page) throw new UnreadableError("broken", `broken PDF: page ${number} is damaged or missing`);
  pdfium.FORM_OnAfterLoadPage(page, pdf.form);
  try {
    return await use(page);
  } finally {
    pdfium.FORM_OnBeforeClosePage(page, pdf.form);
    pdfium.FPDF_ClosePage(page);
  }
}

/** PDFium gives a string in two calls: one for its length in bytes, and one to fill a buffer. */
export function stringFrom(fill: (buffer: number, length: number) => number, encoding = "utf-16le"): string {
  const length = fill(0, 0);
  if (length <= 0) return "";
  const buffer = malloc(length);
  fill(buffer, length);
  const text = new TextDecoder(encoding).decode(runtime.HEAPU8.subarray(buffer, buffer + length));
  free(buffer);
  return text.replaceAll("\0", "");
}

export const metadataOf = (pdf: Pdf, name: string): string =>
  stringFrom((buffer, length) => pdfium.FPDF_GetMetaText(pdf.handle, name, buffer, length));

export interface Bookmark {
  title: string;
  level: number;
  page: number;
}

export function outlineOf({ handle }: Pdf): Bookmark[] {
  const outline: Bookmark[] = [];
  // A damaged outline can loop.
  const seen = new Set([0]);
  function addChildren(parent: number, level: number): void {
    let bookmark = pdfium.FPDFBookmark_GetFirstChild(handle, parent);
    for (; !seen.has(bookmark); bookmark = pdfium.FPDFBookmark_GetNextSibling(handle, bookmark)) {
      seen.add(bookmark);
      const title = stringFrom((buffer, length) => pdfium.FPDFBookmark_GetTitle(bookmark, buffer, length));
      const page = pdfium.FPDFDest_GetDestPageIndex(handle, pdfium.FPDFBookmark_GetDest(handle, bookmark)) + 1;
      outline.push({ title, level, page });
      if (level < 6) addChildren(bookmark, level + 1);
    }
  }
  addChildren(0, 1);
  return outline;
}

/** The page as a viewer shows it, with its form filled in. */
export function render(pdf: Pdf, page: number, dotsPerInch: number): Bitmap {
  const [across, down] = [pdfium.FPDF_GetPageWidthF(page), pdfium.FPDF_GetPageHeightF(page)];
  const scale = Math.min(dotsPerInch / 72, Math.sqrt(MOST_PIXELS / (across * down)));
  const [width, height] = [Math.ceil(across * scale), Math.ceil(down * scale)];
  const bitmap = pdfium.FPDFBitmap_Create(width, height, 1);
  pdfium.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE);
  pdfium.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, DRAW_ANNOTATIONS | RGBA_ORDER);
  pdfium.FPDF_FFLDraw(pdf.form, bitmap, page, 0, 0, width, height, 0, DRAW_ANNOTATIONS | RGBA_ORDER);
  const start = pdfium.FPDFBitmap_GetBuffer(bitmap);
  const data = runtime.HEAPU8.slice(start, start + 4 * width * height);
  pdfium.FPDFBitmap_Destroy(bitmap);
  return { data, width, height };
}

/** Where a point of the page lies in its picture, as shares of the width and height. */
export function placeOnPage(page: number, x: number, y: number): [x: number, y: number] {
  const steps = 100_000;
  pdfium.FPDF_PageToDevice(page, 0, 0, steps, steps, 0, x, y, OUT, OUT + 4);
  return [intOut(0) / steps, intOut(1) / steps];
}
