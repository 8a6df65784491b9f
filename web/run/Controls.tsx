import { useState } from "react";
import { useLocation } from "wouter";
import type { Budget } from "../../src/engine/types.ts";
import { request } from "../api/client.ts";
import { useAction } from "../api/hooks.ts";
import { BudgetFields } from "../ui/BudgetFields.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Form } from "../ui/forms.tsx";
import { Failure } from "../ui/states.tsx";
import { capNeeded, capReached } from "./caps.ts";
import { isLive, useRun } from "./context.ts";

export function Controls() {
  const { run, steer } = useRun();
  const [open, setOpen] = useState<"resume" | "delete">();
  const cancel = useAction(() => steer("cancel"));
  const resumable = Boolean(capReached(run)) || (!isLive(run) && run.status !== "complete");
  const close = () => setOpen(undefined);
  return (
    <div className="row controls">
      <Failure error={cancel.error} />
      {isLive(run) && (
        <button type="button" disabled={cancel.busy} onClick={cancel.run}>
          Cancel
        </button>
      )}
      {resumable && (
        <button type="button" className="primary" onClick={() => setOpen("resume")}>
          Resume
        </button>
      )}
      <button type="button" className="quiet" onClick={() => setOpen("delete")}>
        Delete
      </button>
      {open === "resume" && <ResumeDialog onClose={close} />}
      {open === "delete" && <DeleteDialog onClose={close} />}
    </div>
  );
}

function ResumeDialog({ onClose }: { onClose(): void }) {
  const { run, steer } = useRun();
  const [budget, setBudget] = useState<Partial<Budget>>({});
  // A run that failed has most likely been waiting for that change.
  const [switches, setSwitches] = useState(run.status === "failed");
  const resume = useAction(async () => {
    const cap = capReached(run);
    if (cap && (budget[cap.field] ?? 0) <= (run.budget[cap.field] ?? 0)) {
      throw new Error(`Raise the ${cap.name} cap, or the run stops where it did before.`);
    }
    if (cap && (budget[cap.field] ?? 0) < capNeeded(run)) {
      throw new Error(`The next call needs a ${cap.name} cap of at least ${capNeeded(run).toLocaleString("en")}.`);
    }
    await steer("resume", { budget, model: switches ? run.other_model : undefined });
    onClose();
  });
  return (
    <Dialog title="Resume this run" onClose={onClose}>
      <Form className="stack" onSubmit={resume.run}>
        <p className="muted">Finished steps are reused and cost nothing more. An empty field keeps its cap.</p>
        <BudgetFields defaults={run.budget} value={budget} onChange={setBudget} />
        {run.other_model && (
          <label className="check">
            <input type="checkbox" checked={switches} onChange={({ target }) => setSwitches(target.checked)} />
            Use the model that is set up now: {run.other_model}
            {run.other_model === run.model ? ", with its new settings" : `, in place of ${run.model}`}
          </label>
        )}
        <Failure error={resume.error} />
        <button type="submit" className="primary" disabled={resume.busy}>
          Carry on
        </button>
      </Form>
    </Dialog>
  );
}

function DeleteDialog({ onClose }: { onClose(): void }) {
  const { run } = useRun();
  const [, navigate] = useLocation();
  const remove = useAction(async () => {
    await request(`/runs/${run.id}`, { method: "DELETE" });
    navigate("/");
  });
  return (
    <Dialog title="Delete this run?" onClose={onClose}>
      <Form className="stack" onSubmit={remove.run}>
        <p className="muted">
          Its result, steps and files are removed for good. {run.branch && "Its branch stays in the repository."}
        </p>
        <Failure error={remove.error} />
        <button type="submit" className="danger" disabled={remove.busy}>
          Delete for good
        </button>
      </Form>
    </Dialog>
  );
}
