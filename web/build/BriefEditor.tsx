import type { Brief } from "../../src/build/documents.ts";
import { useAction } from "../api/hooks.ts";
import { useRunDraft } from "../run/context.ts";
import { Field, Form } from "../ui/forms.tsx";
import { Failure } from "../ui/states.tsx";

const LABELS = {
  title: "Title",
  problem: "Problem",
  scenarios: "Scenarios, one to a line",
  criteria: "Acceptance criteria, one to a line",
  nonGoals: "Left out, one to a line",
  assumptions: "Assumptions, one to a line",
  openQuestions: "Questions for research, one to a line",
};
type Texts = Record<keyof typeof LABELS, string>;

interface BriefEditorProps {
  /** The question's id. */
  id: string;
  brief: Brief;
  send(answer: string): Promise<void>;
  onCancel(): void;
}

export function BriefEditor({ id, brief, send, onCancel }: BriefEditorProps) {
  const [draft, setDraft] = useRunDraft(id);
  const texts: Texts = draft ? JSON.parse(draft) : textsOf(brief);
  const approve = useAction(async () => {
    const edited = withTexts(brief, texts);
    if (!edited.title || edited.criteria.length === 0) throw new Error("A brief needs a title and a criterion.");
    await send(JSON.stringify(edited));
    setDraft("");
  });
  function discard(): void {
    setDraft("");
    onCancel();
  }
  return (
    <Form className="stack" onSubmit={approve.run}>
      {(Object.keys(LABELS) as (keyof Texts)[]).map((part) => (
        <Field
          key={part}
          label={LABELS[part]}
          autoFocus={part === "title"}
          value={texts[part]}
          onChange={(text) => setDraft(JSON.stringify({ ...texts, [part]: text }))}
        />
      ))}
      <Failure error={approve.error} />
      <div className="row">
        <button type="submit" className="primary" disabled={approve.busy}>
          Approve with my edits
        </button>
        <button type="button" onClick={discard}>
          {draft ? "Discard my edits" : "Back"}
        </button>
      </div>
    </Form>
  );
}

function textsOf({ title, problem, scenarios, criteria, nonGoals, assumptions, openQuestions }: Brief): Texts {
  const joined = (items: string[]) => items.map((item) => item.replaceAll("\n", " ")).join("\n");
  return {
    title,
    problem,
    scenarios: joined(scenarios),
    criteria: joined(criteria.map(({ text }) => text)),
    nonGoals: joined(nonGoals),
    assumptions: joined(assumptions),
    openQuestions: joined(openQuestions),
  };
}

function withTexts({ hasInterface, size, whyThisSize, files }: Brief, texts: Texts): Brief {
  const lines = (text: string) => text.split("\n").flatMap((line) => line.trim() || []);
  return {
    title: lines(texts.title).join(" "),
    problem: texts.problem.trim(),
    scenarios: lines(texts.scenarios),
    criteria: lines(texts.criteria).map((text, index) => ({ id: `AC${index + 1}`, text })),
    nonGoals: lines(texts.nonGoals),
    assumptions: lines(texts.assumptions),
    openQuestions: lines(texts.openQuestions),
    hasInterface,
    size,
    whyThisSize,
    files,
  };
}
