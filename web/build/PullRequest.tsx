import { useState } from "react";
import { post } from "../api/client.ts";
import { useAction } from "../api/hooks.ts";
import { useRun } from "../run/context.ts";
import { Failure } from "../ui/states.tsx";

interface Opened {
  url: string;
  warnings: string[];
}

/** For a complete build that did not open one itself. */
export function PullRequest() {
  const { run } = useRun();
  const [opened, setOpened] = useState<Opened>();
  const open = useAction(async () => setOpened(await post<Opened>(`/runs/${run.id}/pull-request`)));
  if (run.status !== "complete" || !run.branch || run.pull_request) return null;
  if (opened) {
    return (
      <p role="status">
        <a href={opened.url} target="_blank" rel="noreferrer">
          See the pull request
        </a>{" "}
        {opened.warnings.join(" ")}
      </p>
    );
  }
  return (
    <div className="row">
      <button type="button" disabled={open.busy} onClick={open.run}>
        Push and open a pull request
      </button>
      <Failure error={open.error} />
    </div>
  );
}
