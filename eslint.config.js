import js from "@eslint/js";
import globals from "globals";

export default [
    js.configs.recommended,
    { languageOptions: { globals: { ...globals.browser, Chart: "readonly" } } },
    { files: ["tests/**"], languageOptions: { globals: globals.node } },
    {
        rules: {
            eqeqeq: "error",
            "prefer-const": "error",
            // Names must stay text.
            "no-restricted-properties": [
                "error",
                { property: "innerHTML" },
                { property: "insertAdjacentHTML" },
            ],
        },
    },
];
