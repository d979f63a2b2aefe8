// CommonJS, so that NODE_PATH can name the shared folder of scripts/install-judges. A plain `npm ci` works too.
const js = require('@eslint/js');
const globals = require('globals');

module.exports = [
  { ignores: ['build*/'] },
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.node, ...globals.browser, Deno: 'readonly' } },
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: { eqeqeq: 'error', 'no-shadow': 'error', 'no-var': 'error', 'prefer-const': 'error' },
  },
];
