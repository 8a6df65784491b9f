import { useLocation } from "wouter";
import { startRun } from "../api/client.ts";
import { useAction } from "../api/hooks.ts";
import { Field, Form } from "../ui/forms.tsx";
import { Failure } from "../ui/states.tsx";
import { useRunDraft } from "./context.ts";

interface ReplyProps {
  label: string;
  hint: string;
  button: string;
  send(text: string): Promise<void>;
}

/** A box for a person's own words. They stay in it until the server has taken them. */
export function Reply({ label, hint, button, send }: ReplyProps) {
  const [text, setText] = useRunDraft(label);
  const submit = useAction(async () => {
    await send(text);
    setText("");
  });
  return (
    <Form className="reply" onSubmit={submit.run}>
      <Field required label={label} placeholder={hint} value={text} onChange={setText} />
      <button type="submit" disabled={submit.busy}>
        {button}
      </button>
      <Failure error={submit.error} />
    </Form>
  );
}

/** Starts a run that builds on this one, and goes to it. */
export function NextRun({
  request,
  ...words
}: Omit<ReplyProps, "send"> & { request(text: string): object | Promise<object> }) {
  const [, navigate] = useLocation();
  return <Reply {...words} send={async (text) => navigate(await startRun(await request(text)))} />;
}
