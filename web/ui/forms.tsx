import { type ComponentProps, type KeyboardEvent, useId } from "react";

export function Form({ onSubmit, ...rest }: Omit<ComponentProps<"form">, "onSubmit"> & { onSubmit(): void }) {
  return (
    <form
      {...rest}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    />
  );
}

type TextBoxProps = Omit<ComponentProps<"textarea">, "onChange"> & { onChange(text: string): void };

/** It grows with its text. Ctrl+Enter or ⌘+Enter submits its form. */
export function TextBox({ onChange, ...rest }: TextBoxProps) {
  function submitOnShortcut(event: KeyboardEvent<HTMLTextAreaElement>): void {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.form?.requestSubmit();
  }
  // To a browser, spaces fill a required box.
  const objection = rest.required && /^\s+$/.test(String(rest.value)) ? "Write something first." : "";
  return (
    <textarea
      ref={(box) => box?.setCustomValidity(objection)}
      dir="auto"
      rows={2}
      {...rest}
      onKeyDown={submitOnShortcut}
      onChange={(e) => onChange(e.target.value)}
    />
  );
}

interface ChoiceProps<Value> {
  label: string;
  value: Value;
  options: readonly (readonly [Value, string])[];
  onChange(value: NoInfer<Value>): void;
}

/** Radio buttons, drawn as one segmented control. */
export function Choice<Value extends string>({ label, value, options, onChange }: ChoiceProps<Value>) {
  const name = useId();
  return (
    <fieldset className="choice">
      <legend className="unseen">{label}</legend>
      {options.map(([option, text]) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          {text}
        </label>
      ))}
    </fieldset>
  );
}

export function Field({ label, ...rest }: TextBoxProps & { label: string }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <TextBox id={id} rows={1} {...rest} />
    </div>
  );
}
