import { type DragEvent, useState } from "react";
import type { Budget } from "../../src/engine/types.ts";
import { inheritedCaps } from "../../src/service/caps.ts";
import type { RunInputs } from "../../src/service/view.ts";
import { plural } from "../../src/text.ts";
import { DepthAndFiles, FolderChoices, Uploads } from "../home/ResearchOptions.tsx";
import { type Choices, firstChoices, researchRequest, withFiles } from "../home/request.ts";
import { useRun } from "../run/context.ts";
import { NextRun } from "../run/Reply.tsx";
import { BudgetFields } from "../ui/BudgetFields.tsx";
import { baseName } from "../ui/format.ts";

/** Starts a run from this one's report. Its sources, depth and budget are this run's until they are changed. */
export function FollowUp({ inputs }: { inputs: RunInputs }) {
  const { run, offer } = useRun();
  const offered = inputs.docs.filter((path) => offer.docs.some((folder) => path.startsWith(folder)));
  const [choices, setChoices] = useState<Choices>({
    ...firstChoices(offer),
    depth: inputs.depth,
    docs: offered,
    earlierFiles: inputs.uploads,
    alsoWeb: inputs.web && offer.web !== "never",
  });
  const [kept, setKept] = useState(inputs.uploads);
  const [budget, setBudget] = useState<Partial<Budget>>({});
  const options = { offer, choices, change: (part: Partial<Choices>) => setChoices({ ...choices, ...part }) };
  const files = kept.length + choices.files.length;
  const sources = [choices.alsoWeb && "the web", ...choices.docs.map(baseName), files && plural(files, "added file")];

  async function request(topic: string): Promise<object> {
    // Left out, the search providers stay the run's own.
    const isSameWeb = inputs.web && choices.files.length === 0;
    const search = choices.alsoWeb ? (isSameWeb ? undefined : "web") : "none";
    return { ...(await researchRequest(topic, choices, offer)), follow_up: run.id, keep_uploads: kept, search, budget };
  }

  function onDrag(event: DragEvent): void {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (event.type === "drop") options.change(withFiles(choices, event.dataTransfer.files));
  }

  return (
    <section className="stack follow-up" aria-label="Next run" onDragOver={onDrag} onDrop={onDrag}>
      <NextRun
        label="Ask a follow-up, or revise this report"
        hint="A further question, or “make it a table”, “shorter”, “drop that source”"
        button="Research it"
        request={request}
      />
      <details className="options">
        <summary>
          <strong>Sources and budget</strong> {sources.filter(Boolean).join(", ") || "this report’s evidence"} ·{" "}
          {choices.depth}
        </summary>
        <div className="stack">
          <div className="row">
            <DepthAndFiles {...options} />
          </div>
          <Uploads {...options} />
          <fieldset>
            <legend>Search in</legend>
            <FolderChoices {...options} folders={[...new Set([...offer.docs, ...offered])]} />
            {inputs.uploads.map((name) => (
              <label className="check" key={name}>
                <input
                  type="checkbox"
                  checked={kept.includes(name)}
                  onChange={({ target }) =>
                    setKept(target.checked ? [...kept, name] : kept.filter((it) => it !== name))
                  }
                />
                {name}
              </label>
            ))}
            <label className="check">
              <input
                type="checkbox"
                checked={choices.alsoWeb}
                disabled={offer.web === "never"}
                onChange={({ target }) => options.change({ alsoWeb: target.checked })}
              />
              The web
            </label>
          </fieldset>
          <BudgetFields
            defaults={inheritedCaps(run.budget, offer.budgets[inputs.depth], offer.budgets[choices.depth])}
            value={budget}
            onChange={setBudget}
          />
        </div>
      </details>
    </section>
  );
}
