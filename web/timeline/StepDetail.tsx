import { useState } from "react";
import { FIXED, useApi } from "../api/hooks.ts";
import { useRun } from "../run/context.ts";
import { Dialog } from "../ui/Dialog.tsx";
import { dollars, duration } from "../ui/format.ts";
import { Pending } from "../ui/states.tsx";
import type { StepRow } from "./rows.ts";

const SHOWN_AT_FIRST = 20_000;

export function StepDetail({ row: { step, at, seconds }, onClose }: { row: StepRow; onClose(): void }) {
  const path = `/runs/${useRun().run.id}/steps/${encodeURIComponent(step.id)}`;
  const { data: detail, error } = useApi<{ prompt?: string; result: unknown }>(path, FIXED);
  const usage = step.usage?.host ? undefined : step.usage;
  const facts = [
    new Date(at).toLocaleString(),
    duration(seconds),
    usage && `${usage.input_tokens.toLocaleString("en")} tokens in, ${usage.output_tokens.toLocaleString("en")} out`,
    usage && (usage.cost_usd === null ? "no known price" : dollars(usage.cost_usd)),
  ];
  return (
    <Dialog title={step.key} shape="side" onClose={onClose}>
      <div className="stack">
        <p className="facts">{facts.filter(Boolean).join(" · ")}</p>
        {!detail && <Pending error={error} />}
        {detail?.prompt && <LongText title="Prompt" text={detail.prompt} />}
        {detail && <LongText title={step.kind === "model" ? "Reply" : "Result"} text={readable(detail.result)} />}
      </div>
    </Dialog>
  );
}

/** JSON, but with the line breaks inside its strings shown as line breaks. */
function readable(result: unknown): string {
  if (typeof result === "string") return result;
  return JSON.stringify(result, null, 2).replace(/\\(.)/g, (whole, letter) => (letter === "n" ? "\n" : whole));
}

function LongText({ title, text }: { title: string; text: string }) {
  const [whole, setWhole] = useState(text.length <= SHOWN_AT_FIRST);
  return (
    <section>
      <h3 className="label">{title}</h3>
      <pre>{whole ? text : `${text.slice(0, SHOWN_AT_FIRST)}…`}</pre>
      {!whole && (
        <button type="button" onClick={() => setWhole(true)}>
          Show all of it
        </button>
      )}
    </section>
  );
}
