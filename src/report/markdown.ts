import { bullets, paragraphs } from "../text.ts";
import { labelsOf } from "./labels.ts";
import { doubtOf, gapsToList, signNotes, signsOf, splitAtStop, workingOf } from "./layout.ts";
import { type BlockStyle, blockMarkdown, fenced } from "./markdown-blocks.ts";
import { methodNotes } from "./notes.ts";
import { ADDRESS, type Span, spansOf, splitBold } from "./plain.ts";
import { type Citation, citationFinder, type Reference, raised, referencesOf } from "./references.ts";
import type { Report, Section, Sentence } from "./types.ts";

/** The only links and markers in the result are those built here, from the sources that were read. */
export function renderMarkdown(report: Report): string {
  const { labels } = report;
  const style = styleOf(report);
  const gaps = gapsToList(report);
  const { summary, unread } = methodNotes(report);
  const text = paragraphs(
    `# ${escapeText(report.title)}`,
    ...report.notices.map((notice) => `*${escapeText(notice)}*`),
    ...report.sections.flatMap((section) => renderSection(section, style, report)),
    gaps.length > 0 && `## ${escapeText(labels.gaps)}`,
    bullets(gaps.map(escapeText)),
    `## ${escapeText(labels.sources)}`,
    ...referencesOf(report).map(renderReference),
    `## ${escapeText(labels.method)}`,
    escapeText(summary),
    bullets(unread.map(escapeText)),
  );
  return `${text}\n`;
}

function styleOf(report: Report): BlockStyle {
  const labels = labelsOf(report);
  const citationsOf = citationFinder(report);

  function citation(sentence: Sentence): string {
    const working = workingOf(sentence);
    const markers = citationsOf(sentence).map(renderMarker).join("").trimEnd();
    const isDoubted = sentence.verdict === "unchecked" || sentence.replacesCode;
    const doubt = isDoubted && `*${escapeText(doubtOf(sentence, labels))}*`;
    return [working && `(${escapeText(working)})`, markers + signsOf(sentence), doubt].filter(Boolean).join(" ");
  }

  return {
    plain: escapeText,
    prose(sentence) {
      const { text } = sentence;
      const cited = citation(sentence);
      if (!cited) return escapeText(text);
      const { words, stop } = splitAtStop(text, report);
      const isTight = (stop === "。" && cited.startsWith("[")) || cited.startsWith(signsOf(sentence) || " ");
      return `${escapeText(words)}${isTight && !/[!*]$/.test(words) ? "" : " "}${cited}${stop}`;
    },
    citesCodeAbove: true,
    code(sentence) {
      const cited = citation(sentence);
      const block = fenced(sentence.text, sentence.code?.language);
      return paragraphs(block, cited && `${escapeText(labels.codeSource)} ${cited}`);
    },
  };
}

function renderSection(section: Section, style: BlockStyle, report: Report): string[] {
  const { heading, sub, blocks } = section;
  const notes = signNotes(section, report.sections, labelsOf(report));
  return [
    ...(heading ? [`${sub ? "###" : "##"} ${escapeText(heading)}`] : []),
    ...blocks.map((block) => blockMarkdown(block, style)),
    ...notes.map(({ sign, meaning }) => `${sign} *${escapeText(meaning)}*`),
  ];
}

function renderMarker({ number, letters, places }: Citation): string {
  const names = places.map(({ name }) => escapeText(name)).join(", ");
  return `[${number}]${raised(letters)}${names && ` (${names}) `}`;
}

function renderReference({ source, link, details, places }: Reference): string {
  // A file's path would stand here a third time.
  const isLinkedBelow = source.path && places.some((place) => place.link);
  return [
    `[${source.number}] ${linked(source.title, isLinkedBelow ? undefined : link)}`,
    ...details.map(escapeText),
    ...places.map((place) => raised(place.letter ?? "") + linked(place.name, place.link)),
  ].join(", ");
}

function linked(text: string, link?: string): string {
  const address = link?.replace(/[\s()<>[\]\\`"]/g, percentEncoded);
  return address ? `[${withEscapedBrackets(escapeText(text))}](${address})` : escapeText(text);
}

/** In a link's words, a bracket that is neither escaped nor code would end them. */
function withEscapedBrackets(escaped: string): string {
  return escaped.replace(/\\.|(`+).*?\1|[[\]]/g, (piece) => (piece.length === 1 ? `\\${piece}` : piece));
}

function percentEncoded(character: string): string {
  return /[()]/.test(character) ? `%${character.charCodeAt(0).toString(16)}` : encodeURIComponent(character);
}

/** A viewer would link an address, and a reader would take the `[1]` of `argv[1]` for a citation. */
const SET_AS_CODE = new RegExp(String.raw`(${ADDRESS.source}|\b\w{1,60}(?:\[\d+\])+)`, "i");

/** Escapes one line of a report's text, only where Markdown would otherwise read something into it. */
export function escapeText(text: string): string {
  return splitBold(text)
    .map((stretch, position) => {
      const escaped = inertSpans(stretch).map((span) => (span.code ? codeSpan(span.text) : escapeProse(span.text)));
      return position % 2 ? `**${escaped.join("")}**` : escaped.join("");
    })
    .join("")
    .replace(/^(?:[>[]|#(?=#*(?: |$))|[+*-](?= |$)|[=:|-](?=[=:| -]*$))/, "\\$&")
    .replace(/^(\d+)([.)])(?=\s|$)/, "$1\\$2");
}

/** Code spans that touch are joined, since their backticks would run together. */
function inertSpans(text: string): Pick<Span, "text" | "code">[] {
  const spans: Pick<Span, "text" | "code">[] = [];
  for (const span of spansOf(text)) {
    for (const [position, piece] of (span.code ? ["", span.text] : span.text.split(SET_AS_CODE)).entries()) {
      const code = position % 2 === 1;
      const last = spans.at(-1);
      if (last?.code === code) last.text += piece;
      else if (piece) spans.push({ text: piece, code });
    }
  }
  return spans;
}

function codeSpan(code: string): string {
  return code.includes("`") ? `\`\` ${code} \`\`` : `\`${code}\``;
}

function escapeProse(text: string): string {
  return (
    text
      .replace(
        /\\(?![\p{L}\p{N} ])|`|(?<! )\*|\*(?! )|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|(?<=[^ (])~|~(?![\w/])/gu,
        "\\$&",
      )
      // What could pass for a marker, or close a link.
      .replace(/\[([\d^][^[\]]{0,40})\]|\](?=[(:])/g, (_, inside) => (inside ? `\\[${inside}\\]` : "\\]"))
      .replace(/&(?=#?\w+;)/g, "&amp;")
      // Some viewers ignore a backslash before `<`, so it serves only for a placeholder, which can do nothing as a tag.
      .replace(/<(?![\s\d=-])((?!script|style)[\w .-]+>)?/gi, (_, name) => (name ? `\\<${name}` : "&lt;"))
  );
}
