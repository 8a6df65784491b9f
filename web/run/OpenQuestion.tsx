import { useEffect, useRef, useState } from "react";
import type { Brief } from "../../src/build/documents.ts";
import type { Question } from "../../src/engine/types.ts";
import { useAction } from "../api/hooks.ts";
import { BriefEditor } from "../build/BriefEditor.tsx";
import { BriefText } from "../build/bodies.tsx";
import { Directions, type OfferedDirection, PICK_CHANGES } from "../build/Directions.tsx";
import { questionTitle } from "../ui/questions.ts";
import { Failure } from "../ui/states.tsx";
import { Bullets, Markdown } from "../ui/text.tsx";
import { useRun, useRunDraft } from "./context.ts";
import { Reply } from "./Reply.tsx";

const OWN_WORDS: Record<string, { label: string; hint: string }> = {
  plan: { label: "Or write your own questions", hint: "One to a line. A number alone keeps that question." },
  research: { label: "Or write your own questions", hint: "One to a line" },
  brief: { label: "Or say what to change", hint: "The brief is written again, and shown to you" },
  recipe: { label: "Or say what to change", hint: "For example: run the tests with make check" },
  inconclusive: { label: "Or say how the app must be run", hint: "For example: seed a second account" },
  design: { label: "Or ask for three new directions", hint: "Say what they should do differently" },
};
const ANY_WORDS = { label: "Or answer in your own words", hint: "" };

export function OpenQuestion() {
  const { question } = useRun().run;
  return question && <QuestionCard key={question.id} question={question} />;
}

function QuestionCard({ question }: { question: Question & { id: string } }) {
  const { steer } = useRun();
  const card = useRef<HTMLElement>(null);
  const { kind, options = [], recommended } = question;
  const box = OWN_WORDS[kind] ?? ANY_WORDS;
  const hasBox = kind !== "budget";
  const [typed] = useRunDraft(box.label);
  const [edits] = useRunDraft(question.id);
  const [changes, setChanges] = useRunDraft(PICK_CHANGES);
  const [editing, setEditing] = useState(edits !== "");

  const send = (text: string, choice?: string) =>
    steer("answer", { answer: text || undefined, choice, question_id: question.id });
  async function sendChoice(text: string, choice?: string): Promise<void> {
    if (hasBox) refuseToDrop(typed, box.label);
    await send(text, choice);
    if (directions) setChanges("");
  }
  const answer = useAction((choice: string, words: string = "") => sendChoice(words, choice));
  function sendOwnWords(text: string): Promise<void> {
    if (directions) refuseToDrop(changes, "Changes to the one you pick");
    return send(text, directions && "own-words");
  }
  const { brief, estimate, directions, checks, notice } = (question.data ?? {}) as {
    brief?: Brief;
    estimate?: string;
    notice?: string;
    directions?: OfferedDirection[];
    checks?: { name: string; detail: string }[];
  };

  useEffect(() => {
    if (document.activeElement?.matches("textarea, input, dialog *")) return;
    card.current?.focus({ preventScroll: true });
  }, []);

  return (
    <section ref={card} id="question" tabIndex={-1} className="question stack" aria-labelledby="question-title">
      <h2 id="question-title">{questionTitle(question)}</h2>
      {notice && (directions || brief || checks) && <p role="status">{notice}</p>}
      {directions && <Directions directions={directions} question={question} pick={answer.run} />}
      {brief && editing && (
        <BriefEditor brief={brief} send={sendChoice} id={question.id} onCancel={() => setEditing(false)} />
      )}
      {brief && !editing && (
        <>
          <BriefText brief={brief} />
          <p className="muted">{estimate}</p>
        </>
      )}
      {checks && <OpenChecks checks={checks} />}
      {!directions && !brief && !checks && <Markdown text={question.text} />}
      {kind === "budget" && (
        <p className="muted">
          A run stops once its next call might pass the cap. To set another amount, use Resume at the top.
        </p>
      )}
      {!directions && !editing && (
        <div className="row">
          {options.map(({ value, label }) => (
            <button
              type="button"
              key={value}
              className={value === recommended ? "primary" : undefined}
              disabled={answer.busy}
              onClick={() => answer.run(value)}
            >
              {label}
            </button>
          ))}
          {brief && (
            <button type="button" onClick={() => setEditing(true)}>
              Edit it
            </button>
          )}
        </div>
      )}
      <Failure error={answer.error} />
      {hasBox && (!editing || typed) && <Reply {...box} button="Send" send={sendOwnWords} />}
    </section>
  );
}

function refuseToDrop(typed: string, label: string): void {
  if (typed.trim()) throw new Error(`That would drop what you typed under “${label}”. Use it, or clear that box.`);
}

/** The question's own text tells a terminal's user what to type. */
function OpenChecks({ checks }: { checks: { name: string; detail: string }[] }) {
  return (
    <div className="markdown">
      <p>These checks reached no verdict. Mend the cause and try them again, or go without them.</p>
      <Bullets items={checks.map(({ name, detail }) => `${name}: ${detail}`)} />
    </div>
  );
}
