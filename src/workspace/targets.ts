import { join } from "node:path";
import { UsageError } from "../errors.ts";
import { listSetting, type Settings } from "../settings.ts";

/**
 * Returns the origin of `target` if the user has listed it in Conductor's own settings, and throws otherwise.
 * It only compares text, so nothing is sent, not even a name look-up. Scheme, host and port must all match.
 */
export function assertAuthorised(target: string, settings: Settings): string {
  const url = URL.parse(target);
  if (!url || !["http:", "https:"].includes(url.protocol) || url.username || url.password) {
    throw new UsageError("The target must be an http or https URL with no credentials, such as http://localhost:3000.");
  }
  const authorised = listSetting(settings.CONDUCTOR_AUTHORISED_TARGETS).map((entry) => URL.parse(entry)?.origin);
  if (authorised.includes(url.origin)) return url.origin;
  throw new UsageError(
    `${url.origin} is not authorised as a target. If you own it or may test it, add it to ` +
      `CONDUCTOR_AUTHORISED_TARGETS (origins, separated by commas) in the environment or in ` +
      `${join(settings.CONDUCTOR_HOME, "settings.json")}.`,
  );
}
