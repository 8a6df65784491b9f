import { plural } from "../../src/text.ts";
import type { DataOf } from "../api/events.ts";
import { titled } from "../ui/format.ts";
import { each } from "../ui/text.tsx";

const VERBS = new Map([
  ["search", "Search"],
  ["find", "Find the words"],
  ["list", "List"],
  ["outline", "Outline"],
  ["open", "Open"],
]);
const LATEST = 4;

/** What the researchers of one question searched and opened. While they work, the latest stays in view. */
export function Activity({ calls, working }: { calls: DataOf<"agent.tool">[]; working: boolean }) {
  const folded = working ? calls.slice(0, -LATEST) : calls;
  return (
    <div className="activity">
      {folded.length > 0 && (
        <details>
          <summary>{plural(folded.length, working ? "earlier step" : "step")}</summary>
          <Calls calls={folded} />
        </details>
      )}
      {calls.length > folded.length && <Calls calls={calls.slice(folded.length)} />}
    </div>
  );
}

function Calls({ calls }: { calls: DataOf<"agent.tool">[] }) {
  return (
    <ul>
      {each(calls, ({ tool, subject }) => (
        <li>
          <strong>{VERBS.get(tool) ?? titled(tool)}</strong> <bdi>{subject}</bdi>
        </li>
      ))}
    </ul>
  );
}
