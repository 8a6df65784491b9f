import { baseName } from "../ui/format.ts";
import { Choice } from "../ui/forms.tsx";
import { type OptionsProps, usesWeb, withFiles } from "./request.ts";

const DEPTHS = [
  ["quick", "Quick"],
  ["standard", "Standard"],
  ["deep", "Deep"],
] as const;

const WEB_NOTES = {
  always: "This server searches it in every run.",
  never: "This server was started for its documents only.",
  optional: "Once you add files, it is searched only if you tick this.",
};

export function DepthAndFiles({ choices, change }: OptionsProps) {
  return (
    <>
      <Choice label="Depth" value={choices.depth} options={DEPTHS} onChange={(depth) => change({ depth })} />
      <label className="quiet attach">
        + Add or drop files
        <input
          type="file"
          multiple
          className="unseen"
          onChange={({ target }) => {
            change(withFiles(choices, target.files));
            target.value = "";
          }}
        />
      </label>
    </>
  );
}

export function Uploads({ choices: { files }, change }: OptionsProps) {
  if (files.length === 0) return null;
  return (
    <ul className="row uploads" aria-label="Added files">
      {files.map((file) => (
        <li key={file.name}>
          {file.name}
          <button
            type="button"
            className="quiet"
            aria-label={`Remove ${file.name}`}
            onClick={() => change({ files: files.filter((other) => other !== file) })}
          >
            ×
          </button>
        </li>
      ))}
    </ul>
  );
}

export function FolderChoices({ folders, choices: { docs }, change }: OptionsProps & { folders: string[] }) {
  const toggle = (path: string) => (docs.includes(path) ? docs.filter((other) => other !== path) : [...docs, path]);
  return folders.map((path) => (
    <label className="check" key={path} title={path}>
      <input
        type="checkbox"
        checked={docs.includes(path)}
        // To the API, no folder at all means the default ones.
        disabled={docs.length === 1 && docs.includes(path)}
        onChange={() => change({ docs: toggle(path) })}
      />
      {baseName(path)}
    </label>
  ));
}

export function ResearchOptions({ offer, choices, change }: OptionsProps) {
  const { files, reviewPlan } = choices;
  return (
    <>
      <fieldset>
        <legend>Search in</legend>
        <FolderChoices offer={offer} choices={choices} change={change} folders={offer.docs} />
        <label className="check">
          <input
            type="checkbox"
            checked={usesWeb(choices, offer)}
            disabled={offer.web !== "optional" || files.length === 0}
            onChange={({ target }) => change({ alsoWeb: target.checked })}
          />
          <span>
            The web. <span className="muted">{WEB_NOTES[offer.web]}</span>
          </span>
        </label>
      </fieldset>
      <label className="check">
        <input type="checkbox" checked={reviewPlan} onChange={({ target }) => change({ reviewPlan: target.checked })} />
        Let me review the questions before anything is searched
      </label>
    </>
  );
}
