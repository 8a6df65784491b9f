import { Link } from "wouter";
import type { TeamDocument } from "../../src/build/documents.ts";
import { filePath } from "../api/client.ts";
import { FIXED, useApi } from "../api/hooks.ts";
import { useRun } from "../run/context.ts";
import { titled } from "../ui/format.ts";
import { useParam } from "../ui/hooks.ts";
import { Empty, Pending } from "../ui/states.tsx";
import { BodyText } from "./bodies.tsx";
import { documentName, idOf, type ListedDocument, listingsIn, madeFrom } from "./names.ts";
import { VerdictBadge } from "./verdicts.tsx";

export function useDocument(listing: ListedDocument | undefined) {
  const { run } = useRun();
  return useApi<TeamDocument>(listing ? filePath(run.id, listing.attachment) : null, FIXED);
}

export function Documents() {
  const { events } = useRun();
  const [chosen] = useParam("show");
  const listings = listingsIn(events);
  const shown = listings.find((listing) => idOf(listing) === chosen) ?? listings.at(-1);
  if (!shown) return <Empty title="No documents yet">Each team leaves one. The brief comes first.</Empty>;
  return (
    <div className="document-list">
      <nav aria-label="Documents">
        {listings.map((listing) => (
          <Link key={idOf(listing)} href={`?show=${idOf(listing)}`} aria-current={listing === shown}>
            {documentName(listing)}
            <VerdictBadge listing={listing} />
          </Link>
        ))}
      </nav>
      <DocumentSheet listing={shown} />
    </div>
  );
}

export function DocumentSheet({ listing }: { listing: ListedDocument }) {
  const { data: document, error } = useDocument(listing);
  const author = listing.team === "user" ? "you" : titled(listing.team);
  return (
    <article className="sheet stack">
      <div className="spread">
        <div>
          <h2>{documentName(listing)}</h2>
          <p className="facts">
            By {author} {madeFrom(listing)}
          </p>
        </div>
        <VerdictBadge listing={listing} />
      </div>
      {document ? <BodyText listing={listing} body={document.body} /> : <Pending error={error} />}
    </article>
  );
}
