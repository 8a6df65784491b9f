import { html, raw } from "hono/html";
import { sentencesOf, sourceFinder } from "./citations.ts";
import { highlight } from "./highlight.ts";
import { REPORT_STYLE } from "./html-style.ts";
import { labelsOf } from "./labels.ts";
import * as layout from "./layout.ts";
import { methodNotes } from "./notes.ts";
import { spansOf } from "./plain.ts";
import { citationFinder, type Reference, referencesOf, referenceTo } from "./references.ts";
import type { Report, ReportBlock, Section, Sentence } from "./types.ts";

/** The `html` tag escapes every value that is not itself markup. */
type Markup = ReturnType<typeof html>;
type Cite = (sentence: layout.Cited) => Markup;
type Link = (text: string, link?: string) => Markup;

/**
 * One file with no script and no outside asset. A marker opens the passages that its sentence cites, with the
 * supporting words highlighted. `forPrint` links each marker to its reference instead.
 */
export function renderHtml(report: Report, { forPrint = false } = {}): string {
  const { labels } = report;
  const cited = sentencesOf(report.sections).filter(({ passageIds }) => passageIds.length > 0);
  // A printed file has no folder for a path to start from.
  const link: Link = (text, to) =>
    to && (!forPrint || URL.canParse(to)) ? html`<a href="${to}">${words(text)}</a>` : html`${words(text)}`;
  const cite = citer(report, forPrint ? [] : cited, link);
  const gaps = layout.gapsToList(report);
  const { summary, unread } = methodNotes(report);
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
${gaps.length > 0 && html`<h2>${labels.gaps}</h2>${bullets(gaps)}`}
<h2>${labels.sources}</h2>
<ol class="sources">
${referencesOf(report).map((one) => html`<li id="source-${one.source.number}">${reference(one, link)}</li>\n`)}
</ol>
<h2>${labels.method}</h2>
<div class="note"><p>${words(summary)}</p>${unread.length > 0 && bullets(unread)}</div>
${!forPrint && evidencePanels(cited, report, link)}
</main>
</body>
</html>
`);
}

function citer(report: Report, withPanel: Sentence[], link: Link): Cite {
  const labels = labelsOf(report);
  const citationsOf = citationFinder(report);
  const panels = new Map(withPanel.map((sentence, index) => [sentence, index]));
  return (sentence) => {
    const { text, row } = sentence;
    const panel = panels.get(row ?? sentence);
    const markers = citationsOf(sentence).map(({ number, letters, places }) => {
      const marker =
        panel !== undefined
          ? html`<button class="marker" popovertarget="evidence-${panel}">[${number}]${letters}</button>`
          : html`<a class="marker" href="#source-${number}">[${number}]${letters}</a>`;
      return html`${marker}${places.map((place) => html`<span class="place">${link(place.name, place.link)}</span>`)}`;
    });
    const working = layout.workingOf(sentence);
    const signs = layout.signsOf(sentence);
    const doubt = layout.doubtOf(sentence, labels);
    const failed = sentence.verdict === "unsupported" ? " failed" : "";
    const marks = html`${working && html` <span class="note">(${working})</span>`}${markers}${
      signs && html`<span class="sign">${signs}</span>`
    }${doubt && html` <em class="note">${words(doubt)}</em>`}`;
    if (sentence.code)
      return html`<div class="code${failed}">${codeBlock(text)}<div class="cited">${marks}</div></div>`;
    const { words: body, stop } = layout.splitAtStop(text, report);
    return html`<span class="claim${failed}">${words(body)}${marks}${stop}</span>`;
  };
}

function renderSection(section: Section, cite: Cite, report: Report): Markup {
  const heading = section.heading && words(section.heading);
  const notes = layout.signNotes(section, report.sections, labelsOf(report));
  return html`<section>
${heading && (section.sub ? html`<h3>${heading}</h3>` : html`<h2>${heading}</h2>`)}
${section.blocks.map((block) => renderBlock(block, cite))}
${notes.map(({ sign, meaning }) => html`<p class="note">${sign} ${meaning}</p>`)}
</section>\n`;
}

function renderBlock(block: ReportBlock, cite: Cite): Markup {
  if (block.type === "table") {
    const rows = block.sentences.map((row) => {
      const cells = layout.renderRow(row, (cell) => html`${words(cell)}`, cite);
      return html`<tr${row.verdict === "unsupported" && raw(' class="failed"')}>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`;
    });
    const header = block.header.map((cell) => html`<th>${words(cell)}</th>`);
    return html`<div class="table"><table><thead><tr>${header}</tr></thead><tbody>${rows}</tbody></table></div>\n`;
  }
  if (block.type === "list") {
    const items = layout.itemsOf(block.sentences).map((item) => html`<li>${flow(item, cite)}</li>`);
    return block.ordered
      ? html`<ol start="${block.start ?? 1}">${items}</ol>\n`
      : html`<ul${block.nested && raw(' class="nested"')}>${items}</ul>\n`;
  }
  if (block.type === "quote") {
    return html`<blockquote>${block.sentences.map((line) => html`<div>${cite(line)}</div>`)}</blockquote>\n`;
  }
  return html`${flow(block.sentences, cite)}`;
}

function flow(sentences: Sentence[], cite: Cite): Markup[] {
  return layout.stretchesOf(sentences).map((stretch) => {
    if (stretch[0]?.code) return cite(stretch[0]);
    return html`<p>${stretch.map((sentence) => html`${cite(sentence)}${layout.spaceAfter(sentence.text)}`)}</p>\n`;
  });
}

function evidencePanels(sentences: Sentence[], report: Report, link: Link): Markup[] {
  const labels = labelsOf(report);
  const sourceOf = sourceFinder(report);
  const passages = new Map(report.passages.map((passage) => [passage.id, passage]));
  return sentences.map((sentence, index) => {
    const { text, code, passageIds, evidence, verdict, reason, basis } = sentence;
    const shown = passageIds.map((id) => {
      const [source, passage] = [sourceOf(id), passages.get(id)];
      if (!source || !passage) return "";
      const quotes = evidence.filter(({ passageId }) => passageId === id).map(({ quote }) => quote);
      const pieces = highlight(passage.text, quotes);
      const marked = pieces.map((piece) => (piece.quoted ? html`<mark>${piece.text}</mark>` : piece.text));
      const origin = reference(referenceTo(source, [passage], labels), link);
      return html`<p>[${source.number}] ${origin}</p><blockquote>${marked}</blockquote>`;
    });
    const notes = [
      layout.workingOf(sentence),
      basis === "reasoned" && labels.reasoned,
      verdict && verdict !== "supported" && `(${labels[verdict]})`,
      reason,
    ];
    return html`<div id="evidence-${index}" popover>
<button popovertarget="evidence-${index}" popovertargetaction="hide" aria-label="Close">×</button>
${code ? codeBlock(text) : html`<p><strong>${words(text)}</strong></p>`}
${notes.map((note) => note && html`<p class="note">${note}</p>`)}${shown}</div>\n`;
  });
}

function reference({ source, link: address, details, places }: Reference, link: Link): Markup {
  const named = places.map(
    ({ letter, name, link: to }) => html`, ${letter && html`<sup>${letter}</sup>`}${link(name, to)}`,
  );
  return html`${link(source.title, address)}${details.map((detail) => `, ${detail}`)}${named}`;
}

function codeBlock(code: string): Markup {
  return html`<pre><code>${code}</code></pre>`;
}

function bullets(items: string[]): Markup {
  return html`<ul>${items.map((item) => html`<li>${words(item)}</li>`)}</ul>`;
}

function words(text: string): (string | Markup)[] {
  return spansOf(text).map((span) => {
    const piece = span.code ? html`<code>${span.text}</code>` : span.text;
    return span.bold ? html`<strong>${piece}</strong>` : piece;
  });
}
