import { baseName } from "../ui/format.ts";
import type { OptionsProps } from "./request.ts";

export function RepositoryPicker({ offer: { repos }, choices, change }: OptionsProps) {
  if (repos.length === 0) return null;
  const nameOf = (path: string) =>
    repos.some((other) => other !== path && baseName(other) === baseName(path)) ? path : baseName(path);
  return (
    <label className="check muted">
      Repository
      <select value={choices.repo} onChange={({ target }) => change({ repo: target.value })}>
        {repos.map((path) => (
          <option key={path} value={path}>
            {nameOf(path)}
          </option>
        ))}
      </select>
    </label>
  );
}

export function BuildOptions({ choices, change }: OptionsProps) {
  return (
    <label className="check">
      <input type="checkbox" checked={choices.yes} onChange={({ target }) => change({ yes: target.checked })} />
      Take the recommended commands, brief and design without asking me. No check is waived.
    </label>
  );
}
