import "@fontsource-variable/instrument-sans/wght.css";
import "@fontsource/newsreader/400.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/home.css";
import "./styles/run.css";
import "./styles/diagram.css";
import "./styles/report.css";
import "./styles/build.css";
import "./styles/timeline.css";
import { createRoot } from "react-dom/client";
import { App } from "./App.tsx";
import { session } from "./api/session.ts";

session.takeToken();
// Opening a restarted server's address in the same tab changes only the fragment.
addEventListener("hashchange", () => session.takeToken() && location.reload());

createRoot(document.getElementById("root") as HTMLElement).render(<App />);
