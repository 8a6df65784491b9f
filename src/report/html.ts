import { html, raw } from "hono/html";
import { citedSources, isLocal, markerFinder, referenceDetails, sentencesOf, sourceFinder } from "./citations.ts";
import { highlight } from "./highlight.ts";
import { REPORT_STYLE } from "./html-style.ts";
import { hasSingleSource, renderRow, SINGLE_SOURCE_SIGN, showsGaps, spaceAfter, splitAtStop } from "./layout.ts";
import { methodNotes } from "./notes.ts";
import { splitCodeSpans } from "./plain.ts";
import type { Block, Report, ReportSource, Section, Sentence } from "./types.ts";

/** The `html` tag escapes every value that is not itself markup. */
type Markup = ReturnType<typeof html>;
type Cite = (sentence: Sentence, text?: string) => Markup;

/**
 * One file with no script and no outside asset. A marker opens the passages that its sentence cites, with the
 * supporting words highlighted. `forPrint` links each marker to its reference instead.
 */
export function renderHtml(report: Report, { forPrint = false } = {}): string {
  const { labels } = report;
  const cited = sentencesOf(report.sections).filter(({ passageIds }) => passageIds.length > 0);
  const cite = citer(report, forPrint ? [] : cited);
  const gaps = report.gaps.length > 0 ? bullets(report.gaps) : html`<p>${labels.noGaps}</p>`;
  return String(html`<!doctype html>
<html lang="${report.language}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>${report.title}</title>
<style>${raw(REPORT_STYLE)}</style>
</head>
<body dir="auto">
<main>
<h1>${words(report.title)}</h1>
${report.notices.map((notice) => html`<p class="note">${words(notice)}</p>`)}
${report.sections.map((section) => renderSection(section, cite, report))}
${showsGaps(report) && html`<h2>${labels.gaps}</h2>${gaps}`}
<h2>${labels.sources}</h2>
<ol class="sources">
${citedSources(report).map((source) => html`<li id="source-${source.number}">${reference(source, report)}</li>\n`)}
</ol>
<h2>${labels.method}</h2>
<div class="note">${bullets(methodNotes(report))}</div>
${!forPrint && evidencePanels(cited, report)}
</main>
</body>
</html>
`);
}

function citer(report: Report, withPanel: Sentence[]): Cite {
  const markersOf = markerFinder(report);
  const panels = new Map(withPanel.map((sentence, index) => [sentence, index]));
  return (sentence, text = sentence.text) => {
    const { words: body, stop } = splitAtStop(text, report);
    const markers = markersOf(sentence).map((number) =>
      panels.has(sentence)
        ? html`<button class="marker" popovertarget="evidence-${panels.get(sentence)}">[${number}]</button>`
        : html`<a class="marker" href="#source-${number}">[${number}]</a>`,
    );
    const sign = sentence.singleSource && SINGLE_SOURCE_SIGN;
    const doubt = sentence.verdict === "unchecked" && html` <em class="note">(${report.labels.unchecked})</em>`;
    return html`<span class="claim">${words(body)}${markers}${sign}${doubt}${stop}</span>`;
  };
}

function renderSection(section: Section, cite: Cite, { labels }: Report): Markup {
  return html`<section>
${section.heading && html`<h2>${words(section.heading)}</h2>`}
${section.blocks.map((block) => renderBlock(block, cite))}
${hasSingleSource(section) && html`<p class="note">${SINGLE_SOURCE_SIGN} ${labels.singleSource}</p>`}
</section>\n`;
}

function renderBlock(block: Block, cite: Cite): Markup {
  if (block.type === "table") {
    const rows = block.sentences.map((row) => {
      const cells = renderRow(row, (cell) => html`${words(cell)}`, cite);
      return html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`;
    });
    const header = block.header.map((cell) => html`<th>${words(cell)}</th>`);
    return html`<div class="table"><table><thead><tr>${header}</tr></thead><tbody>${rows}</tbody></table></div>\n`;
  }
  if (block.type === "list") {
    const items = block.sentences.map((sentence) => html`<li>${cite(sentence)}</li>`);
    return block.ordered ? html`<ol>${items}</ol>\n` : html`<ul>${items}</ul>\n`;
  }
  if (block.type === "quote") {
    return html`<blockquote>${block.sentences.map((line) => html`<div>${cite(line)}</div>`)}</blockquote>\n`;
  }
  const prose = block.sentences.map((sentence) => html`${cite(sentence)}${spaceAfter(sentence.text)}`);
  return html`<p>${prose}</p>\n`;
}

function evidencePanels(sentences: Sentence[], report: Report): Markup[] {
  const sourceOf = sourceFinder(report);
  const passages = new Map(report.passages.map(({ id, text }) => [id, text]));
  return sentences.map(({ text, passageIds, evidence, verdict }, index) => {
    const shown = passageIds.map((id) => {
      const source = sourceOf(id);
      const quotes = evidence.filter(({ passageId }) => passageId === id).map(({ quote }) => quote);
      const pieces = highlight(passages.get(id) ?? "", quotes);
      const passage = pieces.map((piece) => (piece.quoted ? html`<mark>${piece.text}</mark>` : piece.text));
      return source && html`<p>[${source.number}] ${reference(source, report)}</p><blockquote>${passage}</blockquote>`;
    });
    return html`<div id="evidence-${index}" popover>
<button popovertarget="evidence-${index}" popovertargetaction="hide" aria-label="Close">×</button>
<p><strong>${words(text)}</strong>${verdict === "unchecked" && html` <em>(${report.labels.unchecked})</em>`}</p>${shown}</div>\n`;
  });
}

/** A file's path means nothing on a client's machine, and would tell them about this one. */
function reference(source: ReportSource, { labels }: Report): Markup {
  const title = isLocal(source.url) ? source.title : html`<a href="${source.url}">${source.title}</a>`;
  const details = referenceDetails(source, labels).map((detail) => `, ${detail}`);
  return html`${title}${details}`;
}

function bullets(items: string[]): Markup {
  return html`<ul>${items.map((item) => html`<li>${words(item)}</li>`)}</ul>`;
}

function words(text: string): (string | Markup)[] {
  return splitCodeSpans(text).map((piece, position) =>
    position % 2 ? html`<code>${piece.slice(1, -1)}</code>` : piece,
  );
}
