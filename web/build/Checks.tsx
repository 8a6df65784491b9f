import { useRun } from "../run/context.ts";
import { Choice } from "../ui/forms.tsx";
import { useParam } from "../ui/hooks.ts";
import { Empty } from "../ui/states.tsx";
import { DocumentSheet } from "./Documents.tsx";
import { type ListedDocument, listingsIn } from "./names.ts";

const roundOf = ({ madeFrom }: ListedDocument): string => `${madeFrom.feature ?? 1}`;

/** Every verdict on one commit. A team that tried twice is shown by its last try. */
export function Checks() {
  const { events } = useRun();
  const [chosen, choose] = useParam("commit");
  const verdicts = listingsIn(events).filter(({ verdict }) => verdict);
  const rounds = [...new Set(verdicts.map(roundOf))];
  const round = rounds.includes(chosen) ? chosen : rounds.at(-1);
  if (!round) return <Empty title="Nothing has been checked yet">QA and Security begin once there is a commit.</Empty>;

  const shown = new Map(verdicts.filter((it) => roundOf(it) === round).map((it) => [it.kind, it]));
  const options = rounds.map((number) => {
    const failed = verdicts.some((it) => roundOf(it) === number && it.verdict === "fail");
    return [number, `Commit ${number}${failed ? ": failed" : ""}`] as const;
  });
  return (
    <div className="stack">
      {rounds.length > 1 && <Choice label="Commit" value={round} options={options} onChange={choose} />}
      <div className="verdicts">
        {[...shown.values()]
          .sort((a, b) => a.kind.localeCompare(b.kind))
          .map((listing) => (
            <DocumentSheet key={listing.attachment} listing={listing} />
          ))}
      </div>
    </div>
  );
}
