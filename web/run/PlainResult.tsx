import { Empty } from "../ui/states.tsx";
import { Markdown } from "../ui/text.tsx";
import { useRun } from "./context.ts";
import { Exports } from "./files.tsx";
import { OpenQuestion } from "./OpenQuestion.tsx";
import { Warnings } from "./RunHeader.tsx";
import { Spend } from "./Spend.tsx";

/** For a kind of run that has no view of its own. */
export function PlainResult() {
  const { final_report } = useRun().run;
  return (
    <div className="columns">
      <div className="stack roomy">
        <OpenQuestion />
        {final_report ? (
          <Markdown text={final_report} level={2} />
        ) : (
          <Empty title="There is no result yet">The timeline shows each step as it ends.</Empty>
        )}
        <Warnings />
      </div>
      <div className="side stack roomy">
        <Spend />
        {final_report && <Exports formats={["md", "json"]} />}
      </div>
    </div>
  );
}
