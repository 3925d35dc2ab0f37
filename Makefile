.PHONY: lint-js
lint-js:
	e2e/node_modules/.bin/eslint --config e2e/eslint.config.mjs .
	e2e/node_modules/.bin/tsc --project e2e
