import { shapeOf } from "../../checks/routes.ts";
import type { Severity } from "../../documents.ts";
import { FOREIGN_ORIGIN, type InspectedVisit, type Recon } from "./recon.ts";

/** Something that a sound app does. `lapse` says how this one falls short, in the same words each time. */
interface Protection {
  title: string;
  severity: Severity;
  advice: string;
  /** Whether an app has anything for it to protect. Given only where losing it should block. */
  isNeeded?(recon: Recon): boolean;
  lapse(recon: Recon): string | undefined;
}

const isPage = ({ headers }: InspectedVisit) => headers["content-type"]?.includes("html") ?? false;
const policyOf = ({ headers }: InspectedVisit) => headers["content-security-policy"] ?? "";
const isSession = (name: string) => /sess|sid|auth|token|jwt|remember/i.test(name) && !/[cx]srf/i.test(name);
const succeeded = ({ status }: InspectedVisit) => status >= 200 && status < 300;
const hasPages = ({ visits }: Recon) => visits.filter(succeeded).some(isPage);
const hasSession = ({ cookies }: Recon) => cookies.some(({ name }) => isSession(name));
const list = (names: string[]) => [...new Set(names)].sort().join(", ");

function replies(
  fails: (visit: InspectedVisit) => boolean,
  among: (visit: InspectedVisit) => boolean = () => true,
): Protection["lapse"] {
  return ({ visits }) => {
    const judged = visits.filter(succeeded).filter(among);
    const failing = judged.filter(fails);
    if (failing.length === 0) return undefined;
    if (failing.length === judged.length) return "It is so on every path that was read.";
    return `It is so on GET ${list(failing.map(({ path }) => shapeOf(path)))}.`;
  };
}

function sessionCookies(fails: (cookie: Recon["cookies"][number]) => boolean): Protection["lapse"] {
  return ({ cookies }) => {
    const names = cookies.filter((cookie) => isSession(cookie.name) && fails(cookie)).map(({ name }) => name);
    return names.length > 0 ? `It is so for the cookie ${list(names)}.` : undefined;
  };
}

const overHttps =
  (lapse: Protection["lapse"]): Protection["lapse"] =>
  (recon) =>
    recon.isHttps ? lapse(recon) : undefined;

export const PROTECTIONS: Record<string, Protection> = {
  "content security policy": {
    title: "Pages have no Content-Security-Policy",
    severity: "medium",
    advice: "Nothing limits injected script. Send a policy, starting from default-src 'self'.",
    isNeeded: hasPages,
    lapse: replies((page) => !policyOf(page) && !page.hasMetaPolicy, isPage),
  },
  framing: {
    title: "Other sites can frame the pages",
    severity: "medium",
    advice: "That allows clickjacking. Send frame-ancestors in the policy, or X-Frame-Options.",
    isNeeded: hasPages,
    lapse: replies((page) => !page.headers["x-frame-options"] && !policyOf(page).includes("frame-ancestors"), isPage),
  },
  "type sniffing": {
    title: "Replies lack X-Content-Type-Options: nosniff",
    severity: "low",
    advice: "A browser may run content as another type than the one declared.",
    lapse: replies(({ headers }) => !headers["x-content-type-options"]),
  },
  "strict transport": {
    title: "Replies lack Strict-Transport-Security",
    severity: "medium",
    advice: "A first visit over plain HTTP can be intercepted.",
    lapse: overHttps(replies(({ headers }) => !headers["strict-transport-security"])),
  },
  "cross-origin reads": {
    title: "Any site can read replies with the user's cookies",
    severity: "high",
    advice:
      "Access-Control-Allow-Origin repeats whatever Origin is sent, with credentials allowed. List the trusted origins.",
    lapse: replies(
      ({ headers }) =>
        headers["access-control-allow-origin"] === FOREIGN_ORIGIN &&
        headers["access-control-allow-credentials"] === "true",
    ),
  },
  "version banner": {
    title: "Replies name the server's version",
    severity: "low",
    advice: "Drop the version from Server and X-Powered-By.",
    lapse: replies(({ headers }) => /\d\.\d/.test(`${headers.server} ${headers["x-powered-by"]}`)),
  },
  "cookie HttpOnly": {
    title: "Scripts can read the session cookie",
    severity: "medium",
    advice: "Injected script could steal the session. Set HttpOnly.",
    isNeeded: hasSession,
    lapse: sessionCookies(({ httpOnly }) => !httpOnly),
  },
  "cookie SameSite": {
    title: "The session cookie may be sent with other sites' requests",
    severity: "medium",
    advice: "Set SameSite=Lax, unless the app is embedded and every change needs a CSRF token.",
    isNeeded: hasSession,
    lapse: sessionCookies(({ sameSite }) => sameSite !== "Lax" && sameSite !== "Strict"),
  },
  "cookie Secure": {
    title: "The session cookie is sent over plain HTTP",
    severity: "medium",
    advice: "Set Secure.",
    lapse: overHttps(sessionCookies(({ secure }) => !secure)),
  },
  "private files": {
    title: "Private files are served to anyone",
    severity: "high",
    advice: "Serve only a folder of public assets, and rotate any secret that these files hold.",
    lapse: ({ exposed }) => (exposed.length > 0 ? `Signed out, GET ${list(exposed)} gives the file.` : undefined),
  },
};
