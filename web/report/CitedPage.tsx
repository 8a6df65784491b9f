import type { Piece } from "../../src/report/highlight.ts";
import type { Passage } from "../../src/sources/types.ts";
import { useRun } from "../run/context.ts";
import { Picture } from "../run/files.tsx";

/** The page that a passage is on, as it was printed, with the quoted pieces marked. */
export function CitedPage({ passage, pieces, title }: { passage: Passage; pieces: Piece[]; title: string }) {
  const { run } = useRun();
  let end = 0;
  const ranges = pieces.flatMap(({ text, quoted }) => {
    end += text.length;
    return quoted ? `${end - text.length}-${end}` : [];
  });
  const about = `${title}, page ${passage.page}`;
  return (
    <Picture
      path={`/runs/${run.id}/passages/${passage.id}/page?quoted=${ranges.join(",")}`}
      title={about}
      alt={`${about}, with the cited words marked`}
      fallback={(error) => <p className="facts">{error?.message ?? "Loading…"}</p>}
    />
  );
}
