import { useSyncExternalStore } from "react";
import { Link, Route, Switch } from "wouter";
import type { Offer } from "../src/api/routes/offer.ts";
import { useApi } from "./api/hooks.ts";
import { session } from "./api/session.ts";
import { Home } from "./home/Home.tsx";
import icon from "./icon.svg";
import { RunPage } from "./run/RunPage.tsx";
import { SignIn } from "./SignIn.tsx";
import { Boundary, Empty, Pending } from "./ui/states.tsx";
import { ThemeButton } from "./ui/ThemeButton.tsx";

export function App() {
  const needsKey = useSyncExternalStore(session.subscribe, session.needsKey);
  const { data: offer, error } = useApi<Offer>(needsKey ? null : "/server", { refreshInterval: 15_000 });
  return (
    <>
      <header className="masthead">
        <a className="skip" href="#main">
          Skip to the content
        </a>
        <Link href="/" className="brand">
          <img src={icon} alt="" width={26} height={26} />
          Conductor
        </Link>
        {offer?.key_name && (
          <button type="button" className="quiet" title={`Signed in as ${offer.key_name}`} onClick={session.signOut}>
            Sign out
          </button>
        )}
        <a className="quiet" href="/docs">
          API
        </a>
        <ThemeButton />
      </header>
      <main id="main" tabIndex={-1}>
        <Boundary>
          {needsKey && <SignIn />}
          {!needsKey && (offer ? <Pages offer={offer} /> : <Pending error={error} />)}
        </Boundary>
      </main>
    </>
  );
}

function Pages({ offer }: { offer: Offer }) {
  return (
    <Switch>
      <Route path="/">
        <Home offer={offer} />
      </Route>
      <Route path="/runs/:id/:view?">{({ id, view }) => <RunPage key={id} id={id} view={view} offer={offer} />}</Route>
      <Empty title="There is no such page" level={1}>
        <Link href="/">See all runs</Link>
      </Empty>
    </Switch>
  );
}
