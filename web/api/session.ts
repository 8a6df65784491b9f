// The API key, on a server that has keys, or the token of one that has none.
import { fingerprint } from "./fingerprint.ts";

const STORED_AS = "conductor.key";
/** Kept apart, so that no link can put a stranger's key in place of the user's. */
const TOKEN_STORED_AS = "conductor.token";
const listeners = new Set<() => void>();
let refusal: string | undefined;

const isToken = (secret: string): boolean => /^[0-9a-f]{48}$/.test(secret);

function setRefusal(detail: string): void {
  refusal = detail;
  for (const listener of listeners) listener();
}

const apiKey = (): string | null => sessionStorage.getItem(STORED_AS) ?? localStorage.getItem(STORED_AS);

// Someone signed in or out in another tab.
addEventListener("storage", ({ key }) => key === STORED_AS && !sessionStorage.getItem(STORED_AS) && location.reload());

export const session = {
  key: (): string | null => apiKey() ?? localStorage.getItem(TOKEN_STORED_AS),
  /** Tells one signed-in person from the next. */
  person: (): string => fingerprint(apiKey() ?? ""),
  needsKey: (): boolean => refusal !== undefined,
  /** The file that holds the token, if that is what the server asked for. */
  tokenFile: (): string | undefined => refusal?.match(/serve-\d+\.token/)?.[0],
  askForKey: setRefusal,

  /** Takes the token out of the address that `serve` printed. True if there was one. */
  takeToken(): boolean {
    const token = location.hash.replace("#token=", "");
    if (!isToken(token)) return false;
    localStorage.setItem(TOKEN_STORED_AS, token);
    history.replaceState(null, "", location.pathname + location.search);
    return true;
  },

  subscribe(listener: () => void): () => void {
    listeners.add(listener);
    return () => listeners.delete(listener);
  },

  // Both load the page afresh, so that nothing fetched with one key is shown to another.
  signIn(key: string, remember: boolean): void {
    for (const storage of [localStorage, sessionStorage]) storage.removeItem(STORED_AS);
    if (isToken(key)) localStorage.setItem(TOKEN_STORED_AS, key);
    else (remember ? localStorage : sessionStorage).setItem(STORED_AS, key);
    location.reload();
  },
  signOut(): void {
    localStorage.removeItem(STORED_AS);
    sessionStorage.clear();
    location.assign("/");
  },
};
