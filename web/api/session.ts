// The API key, on a server that has keys.
const STORED_AS = "conductor.key";
const listeners = new Set<() => void>();
let refused = false;

function setRefused(value: boolean): void {
  refused = value;
  for (const listener of listeners) listener();
}

export const session = {
  key: (): string | null => sessionStorage.getItem(STORED_AS) ?? localStorage.getItem(STORED_AS),
  needsKey: (): boolean => refused,
  askForKey: (): void => setRefused(true),

  subscribe(listener: () => void): () => void {
    listeners.add(listener);
    return () => listeners.delete(listener);
  },

  // Both load the page afresh, so that nothing fetched with one key is shown to another.
  signIn(key: string, remember: boolean): void {
    for (const storage of [localStorage, sessionStorage]) storage.removeItem(STORED_AS);
    (remember ? localStorage : sessionStorage).setItem(STORED_AS, key);
    location.reload();
  },
  signOut(): void {
    localStorage.removeItem(STORED_AS);
    sessionStorage.clear();
    location.assign("/");
  },
};
