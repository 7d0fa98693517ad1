import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    files: ["**/*.js"],
    languageOptions: {sourceType: "commonjs"},
    rules: {
      // tsc knows Node's names, and finds undefined ones.
      "no-undef": "off",
      "eqeqeq": "error",
      "no-shadow": "error",
      "prefer-const": "error",
      "max-len": ["error", 100],
    },
  },
];
