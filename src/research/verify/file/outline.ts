// Reads a report in any format.
import { pathToFileURL } from "node:url";
import { Marked } from "marked";
import { docxToHtml, readDocument } from "../../../sources/read/document.ts";
import { decodeFile, decodePage } from "../../../sources/read/encoding.ts";
import { UnreadableError } from "../../../sources/read/errors.ts";
import { formatOf } from "../../../sources/read/format.ts";
import { type FlatReport, outlineOfHtml } from "./blocks.ts";
import { outlineOfDocument } from "./printed.ts";

export async function readOutline(bytes: Uint8Array, path: string): Promise<FlatReport> {
  const origin = { url: pathToFileURL(path).href };
  const format = formatOf(bytes, origin);
  if (format === "office" && /\.do[ct][xm]$/i.test(path)) return outlineOfHtml(await docxToHtml(bytes));
  if (format === "html") return outlineOfHtml(decodePage(bytes).text);
  if (format === "markdown" || format === "text") return outlineOfHtml(markdownToHtml(decodeFile(bytes).text));
  if (format === "pdf" || format === "office") return outlineOfDocument(await readDocument(bytes, origin));
  throw new UnreadableError("unsupported", "a report must be Markdown, HTML, DOCX or PDF");
}

function markdownToHtml(markdown: string): string {
  const prepared = markdown
    .trimStart()
    .replace(/^---[ \t]*\n\w[\s\S]{0,10000}?\n---[ \t]*\n/, "")
    // Markdown itself has no footnotes, and would read [1][2] as one link.
    .replace(/^ {0,3}\[(\^[^\s\]^]{1,40})\^?\]:/gm, "\n\\[$1\\] ")
    .replace(/(?<=\[\^?\d{1,4}\])(?=\[\^?\d{1,4}\])/g, " ");
  const marked = new Marked({
    renderer: {
      // The default would percent-encode the address, which is to be reported as it is spelled.
      link({ href, tokens }) {
        return `<a href="${href.replaceAll('"', "&quot;").replace(/&(?!\w+;)/g, "&amp;")}">${this.parser.parseInline(tokens)}</a>`;
      },
    },
  });
  return marked.parse(prepared, { async: false });
}
