import { type Credential, findCredentials } from "../../../credentials/find.ts";
import { maskCredentials } from "../../../credentials/mask.ts";
import { isEnvFile } from "../../../workspace/secrets.ts";
import type { Measure } from "../../checks/app-under-test.ts";
import type { Suspicion } from "../../checks/confirm.ts";
import { worstFirst } from "../../checks/ranking.ts";
import { shortId } from "../../checks/replay.ts";
import type { CheckResults } from "../../checks/results.ts";
import type { SecurityJob } from "./job.ts";

const MOST_SECRETS = 50;
const ADVICE =
  "Read it from the environment, with no default. If it is real, revoke it: it stays in the branch's history.";

/** Names a credential by a hash, so that a finding can be replayed without holding it. */
const labelOf = ({ value }: Credential, file: string) => `${shortId(value)} in ${file}`;

export async function secretSuspicions({ app, credentials }: SecurityJob): Promise<Suspicion[]> {
  const found = (await credentials()).map(
    (credential): Suspicion => ({
      title: `A secret (${credential.kind}) is committed in ${credential.file}`,
      severity: credential.isLikelyReal ? "high" : "low",
      detail: `Line ${credential.line} holds it. ${ADVICE}`,
      replay: { measure: "secret", subject: labelOf(credential, credential.file) },
    }),
  );
  // Conductor never reads these files, so it cannot tell what they hold.
  const envFiles = (await app.workspace.changedFiles(app.subject.base, app.subject.commit))
    .filter(({ path, status }) => status !== "deleted" && isEnvFile(path))
    .map(
      ({ path }): Suspicion => ({ title: `${path} is committed`, severity: "medium", detail: "It may hold secrets." }),
    );
  return [...found.sort(worstFirst).slice(0, MOST_SECRETS), ...envFiles];
}

export const measureSecret =
  ({ app }: SecurityJob): Measure =>
  async (label, commit) => {
    const file = label.slice(label.indexOf(" in ") + " in ".length);
    const text = (await app.workspace.readAt(commit, file)) ?? "";
    const found = findCredentials(text).find((credential) => labelOf(credential, file) === label);
    return found && `${file} holds the secret (${found.kind}).`;
  };

/** A reply of the app, or a specialist who quotes one, may repeat a secret. */
export async function maskResults(job: SecurityJob, results: CheckResults): Promise<CheckResults> {
  const known = await job.credentials();
  const safe = (text: string) => maskCredentials(text, [...known, ...findCredentials(text)]);
  return {
    ...results,
    checks: results.checks.map((check) => ({ ...check, detail: safe(check.detail) })),
    findings: results.findings.map((finding) => ({
      ...finding,
      title: safe(finding.title),
      steps: finding.steps.map(safe),
      evidence: safe(finding.evidence),
    })),
  };
}
