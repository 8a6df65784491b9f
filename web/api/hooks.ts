import { useState } from "react";
import useSWR, { type SWRConfiguration, type SWRResponse } from "swr";
import { ApiError, request } from "./client.ts";

const RETRY_MS = 2000;

const RETRYING: SWRConfiguration = {
  onErrorRetry(error, _key, _config, revalidate, options) {
    if (!(error instanceof ApiError) || error.mayPass) setTimeout(revalidate, RETRY_MS, options);
  },
};

/** For what never changes once it exists, such as a stored file. */
export const FIXED: SWRConfiguration = { revalidateIfStale: false, revalidateOnFocus: false };

/** JSON from the API. The last good reply stays while the server is away. A null path asks for nothing. */
export function useApi<Data>(path: string | null, options?: SWRConfiguration<Data>): SWRResponse<Data, Error> {
  return useSWR(path, async (asked: string) => (await request(asked)).json(), { ...RETRYING, ...options });
}

export function useFile<Data>(path: string, read: (response: Response) => Promise<Data>): SWRResponse<Data, Error> {
  return useSWR(path, async (asked: string) => read(await request(asked)), { ...RETRYING, ...FIXED });
}

/** Something that a person sets off, with whether it is under way and how it failed. */
export function useAction<Args extends unknown[]>(action: (...args: Args) => Promise<unknown>) {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<Error>();
  async function run(...args: Args): Promise<void> {
    if (busy) return;
    setBusy(true);
    setError(undefined);
    await action(...args).catch(setError);
    setBusy(false);
  }
  return { run, busy, error };
}
