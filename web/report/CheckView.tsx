import { ApiError } from "../api/client.ts";
import { useRun } from "../run/context.ts";
import { PlainResult } from "../run/PlainResult.tsx";
import { Pending } from "../ui/states.tsx";
import { Reader, useReport } from "./ReportView.tsx";

/** The result of `conductor verify`. A run from an earlier version kept only its list of claims. */
export function CheckView() {
  const { run } = useRun();
  const { data: report, error } = useReport();
  if (!run.final_report || (error instanceof ApiError && error.status === 404)) return <PlainResult />;
  return report ? <Reader report={report} /> : <Pending error={error} />;
}
