import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
  property,
  message: "Users' text must stay text: write it as JSX.",
}));

export default defineConfig(js.configs.recommended, tseslint.configs.strict, {
  files: ["**/*.{ts,tsx}"],
  rules: {
    "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
    "no-restricted-properties": ["error", ...markupSinks],
  },
});
