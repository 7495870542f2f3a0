import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["*/", "!pages/", "!engine/"] },
  js.configs.recommended,
  {
    files: ["{pages,engine}/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": ["error", { destructuring: "all" }],
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Users' names must stay text. Build elements with dom.js.",
        })),
      ],
    },
  },
];
