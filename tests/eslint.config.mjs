// Run from the project's root, by tests/support/lint.sh.
import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'prefer-const': 'error', 'no-var': 'error' } },
  { files: ['data/**', 'src/**'], languageOptions: { globals: globals.browser } },
  // Tests also hold functions that run in a page.
  { files: ['tests/**'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
