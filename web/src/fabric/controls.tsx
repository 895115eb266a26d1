import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

interface ChoiceProps<T extends string> {
  label: string;
  options: readonly T[];
  value: T;
  onChoose(value: NoInfer<T>): void;
}

/** A row of buttons of which one is pressed. */
export function Choice<T extends string>(props: ChoiceProps<T>): JSX.Element {
  return (
    <div class="fabric-choice" role="group" aria-label={props.label}>
      {props.options.map((option) => (
        <button
          key={option}
          aria-pressed={option === props.value}
          onClick={() => props.onChoose(option)}
        >
          {option}
        </button>
      ))}
    </div>
  );
}

interface NameFieldProps {
  label: string;
  value: string;
  placeholder: string;
  onEnter(value: string): void;
}

/** Takes its text on Enter, or on leaving it. */
export function NameField({ label, value, placeholder, onEnter }: NameFieldProps): JSX.Element {
  // Only a new value replaces what the user is typing.
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (input.current) input.current.value = value;
  }, [value]);
  return (
    <label class="fabric-field">
      {label}
      <input
        type="text"
        ref={input}
        placeholder={placeholder}
        spellcheck={false}
        onChange={(event) => onEnter(event.currentTarget.value.trim())}
      />
    </label>
  );
}

export function Facts({ facts }: { facts: [string, string | null | undefined][] }): JSX.Element {
  return (
    <dl class="fabric-facts">
      {facts
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div key={name} data-fact={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
