import { useEffect, useRef } from "react";
import { referenceDetails, sourceFinder } from "../../src/report/citations.ts";
import { highlight } from "../../src/report/highlight.ts";
import type { Labels } from "../../src/report/labels.ts";
import type { Report, ReportSource } from "../../src/report/types.ts";
import { Badge } from "../ui/Badge.tsx";
import { each, Outside, Words } from "../ui/text.tsx";
import type { Claim } from "./claims.ts";

const MEANINGS = {
  supported: "The highlighted words bear it out.",
  unchecked: "The verifier has not confirmed it. Judge it from the passage.",
  unsupported: "The passage does not bear it out.",
};

interface EvidenceProps {
  report: Report;
  claim: Claim;
  total: number;
  /** Without a number, closes the panel. */
  show(number?: number): void;
}

/** The passages behind one claim, beside the text so that the two can be compared. */
export function Evidence({ report, claim, total, show }: EvidenceProps) {
  const panel = useRef<HTMLElement>(null);
  const { number, verdict = "unchecked" } = claim;
  const sourceOf = sourceFinder(report);

  useEffect(() => {
    document.getElementById(`claim-${number}`)?.scrollIntoView({ block: "nearest" });
    const element = panel.current;
    if (!element) return;
    element.focus({ preventScroll: true });
    // A long passage opens at the words that matter.
    const mark = element.querySelector("mark")?.offsetTop ?? 0;
    element.scrollTop = mark > element.clientHeight * 0.75 ? mark - element.clientHeight / 2 : 0;
  }, [number]);

  function close(): void {
    document.getElementById(`claim-${number}`)?.focus();
    show();
  }

  return (
    <section
      ref={panel}
      className="evidence"
      aria-label="Evidence"
      tabIndex={-1}
      onKeyDown={({ key }) => key === "Escape" && close()}
    >
      <div className="row bar">
        <Badge state={verdict} />
        <span className="facts">
          {number} of {total}
        </span>
        <button
          type="button"
          className="quiet"
          aria-label="Previous claim"
          disabled={number === 1}
          onClick={() => show(number - 1)}
        >
          ↑
        </button>
        <button
          type="button"
          className="quiet"
          aria-label="Next claim"
          disabled={number === total}
          onClick={() => show(number + 1)}
        >
          ↓
        </button>
        <button type="button" className="quiet" onClick={close}>
          Close
        </button>
      </div>
      <p className="said" dir="auto" lang={report.language}>
        <Words text={claim.text} />
      </p>
      <p className="facts">
        {claim.verdict ? MEANINGS[verdict] : "This sums up the passages, and was not checked against them."}
      </p>
      {claim.passageIds.map((id) => {
        const source = sourceOf(id);
        const passage = report.passages.find((candidate) => candidate.id === id);
        const quotes = claim.evidence.filter(({ passageId }) => passageId === id).map(({ quote }) => quote);
        if (!source || !passage) return null;
        return (
          <figure key={id}>
            <figcaption>
              <span className="number">{source.number}</span>
              <Reference source={{ ...source, pages: passage.page ? [passage.page] : [] }} labels={report.labels} />
            </figcaption>
            <blockquote dir="auto">
              {each(highlight(passage.text, quotes), ({ text, quoted }) => (quoted ? <mark>{text}</mark> : text))}
            </blockquote>
          </figure>
        );
      })}
    </section>
  );
}

export function Reference({ source, labels }: { source: ReportSource; labels: Labels }) {
  return (
    <span>
      <Outside url={source.url}>{source.title}</Outside>{" "}
      <span className={source.retracted ? "facts bad" : "facts"} title={source.reason}>
        {referenceDetails(source, labels).join(" · ")}
      </span>
    </span>
  );
}
