import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/node_modules/", ".tools/", ".artifacts/", "dist/"] },
  js.configs.recommended,
  // Client scripts run in Node and pass functions to the page, so they use both sets of globals.
  { languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
