import js from "@eslint/js";

export default [
  js.configs.recommended,
  {files: ["*.js"], languageOptions: {sourceType: "script"}},
  {
    rules: {
      // The scripts share one scope. tsc sees them all together, and finds undefined names.
      "no-undef": "off",
      "eqeqeq": "error",
      "no-shadow": "error",
      "prefer-const": "error",
      "max-len": ["error", 100],
      "no-restricted-properties": ["error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) =>
          ({property, message: "Text from the user's program must stay text: use el()."}))],
    },
  },
];
