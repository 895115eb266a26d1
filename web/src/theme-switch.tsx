import type { JSX } from "preact";

export function ThemeSwitch(): JSX.Element {
  return (
    <select
      id="theme"
      aria-label="Theme"
      onChange={(event) => (document.documentElement.dataset.theme = event.currentTarget.value)}
    >
      <option value="system">Theme: system</option>
      <option value="light">Theme: light</option>
      <option value="dark">Theme: dark</option>
    </select>
  );
}
