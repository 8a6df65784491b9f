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

export function RangeField({ choices, change }: OptionsProps) {
  return (
    <label className="check muted">
      Range
      <input
        type="text"
        placeholder="This branch, or main..topic"
        value={choices.range}
        onChange={({ target }) => change({ range: target.value })}
      />
    </label>
  );
}

const WITHOUT_ASKING = {
  build: "Take the recommended commands, brief and design without asking me. No check is waived.",
  review: "Take the recommended commands, and install dependencies that the branch changes, without asking me.",
};

export function BuildOptions({ choices, change, job }: OptionsProps & { job: keyof typeof WITHOUT_ASKING }) {
  return (
    <label className="check">
      <input type="checkbox" checked={choices.yes} onChange={({ target }) => change({ yes: target.checked })} />
      {WITHOUT_ASKING[job]}
    </label>
  );
}
