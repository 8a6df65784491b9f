import { useMemo } from "react";
import { Link } from "wouter";
import { citedSources, countVerdicts } from "../../src/report/citations.ts";
import { REPORT_ATTACHMENT, type Report } from "../../src/report/types.ts";
import { filePath } from "../api/client.ts";
import { FIXED, useApi } from "../api/hooks.ts";
import { useRun } from "../run/context.ts";
import { Exports } from "../run/files.tsx";
import { NextRun } from "../run/Reply.tsx";
import { Warnings } from "../run/RunHeader.tsx";
import { useParam } from "../ui/hooks.ts";
import { Empty, Pending } from "../ui/states.tsx";
import { Article } from "./Article.tsx";
import { numberClaims } from "./claims.ts";
import { Evidence } from "./Evidence.tsx";

export function ReportView() {
  const { run } = useRun();
  // A larger budget writes the report again, so the time is part of what is asked for.
  const path = `${filePath(run.id, REPORT_ATTACHMENT)}?completed=${run.completed_at}`;
  const { data: report, error } = useApi<Report>(run.status === "complete" ? path : null, FIXED);
  if (run.status !== "complete") {
    return (
      <Empty title="There is no report yet">
        <Link href={`/runs/${run.id}/progress`}>See how far the research has come</Link>
      </Empty>
    );
  }
  return report ? <Reader report={report} /> : <Pending error={error} />;
}

function Reader({ report }: { report: Report }) {
  const { run } = useRun();
  const claims = useMemo(() => numberClaims(report), [report]);
  const [chosen, choose] = useParam("claim");
  const open = [...claims.values()][Number(chosen) - 1];
  const show = (number?: number) => choose(number ? `${number}` : "");
  return (
    <div className="columns reader">
      <div className="stack roomy">
        <Article report={report} claims={claims} open={open} show={show} />
        <Warnings />
        <NextRun
          label="Ask a follow-up"
          hint="It starts from this report’s evidence"
          button="Research it"
          request={(topic) => ({ topic, follow_up: run.id })}
        />
      </div>
      <div className="side">
        {open && <Evidence claim={open} total={claims.size} report={report} show={show} />}
        <div className="stack roomy glance">
          <Glance report={report} />
          <Exports formats={["pdf", "docx", "html", "md", "json"]} />
        </div>
      </div>
    </div>
  );
}

function Glance({ report }: { report: Report }) {
  const lines = [
    {
      name: "Claims supported",
      count: report.extracts ? 0 : countVerdicts(report, "supported"),
      at: "method",
      tone: "good",
    },
    { name: "Claims unchecked", count: countVerdicts(report, "unchecked"), at: "method", tone: "warn" },
    { name: "Claims removed", count: report.removed.length, at: "method" },
    { name: "Disagreements", count: report.disagreements.length, at: "disagreements", tone: "warn" },
    { name: "Gaps", count: report.gaps.length, at: "gaps", tone: "warn" },
    { name: "Sources cited", count: citedSources(report).length, at: "sources" },
  ];
  return (
    <nav aria-labelledby="glance">
      <h2 className="label" id="glance">
        At a glance
      </h2>
      <ul className="tally">
        {lines
          .filter((line) => line.count > 0)
          .map(({ name, count, at, tone }) => (
            <li key={name}>
              <a href={`#${at}`}>
                {name} <strong className={tone}>{count}</strong>
              </a>
            </li>
          ))}
      </ul>
      <p className="facts">Select a citation’s number to read the source’s own words.</p>
    </nav>
  );
}
