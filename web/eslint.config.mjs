import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
  property,
  message: "Users' text must stay text: build elements with src/dom.ts.",
}));

export default defineConfig(js.configs.recommended, tseslint.configs.strict, {
  files: ["**/*.ts"],
  rules: {
    "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
    "no-restricted-properties": ["error", ...markupSinks],
  },
});
