# Needs Go and make. scripts/setup.sh installs the rest.
export PATH := $(CURDIR)/.tools/node/bin:$(PATH):/usr/sbin

.PHONY: pins build run test test-setup lint lint-js soak fleet-test dist

build:
	CGO_ENABLED=0 go build -o bin/gateway ./cmd/gateway

run: build
	@scripts/setup.sh run
	@exec bin/gateway cdp $(ARGS)

test-setup: build
	@scripts/setup.sh test

lint: lint-js
	@unformatted=$$(gofmt -l $$(git ls-files '*.go')); test -z "$$unformatted" || { echo "run gofmt on: $$unformatted"; exit 1; }
	go vet -tags fleet ./...
	.tools/golangci-lint run --build-tags fleet ./...

lint-js:
	e2e/node_modules/.bin/eslint --config e2e/eslint.config.mjs .
	e2e/node_modules/.bin/tsc --project e2e

# The end-to-end tests drive a gateway that has the race detector too, and that must not
# linger for a second at each exit.
test: export HARNESS_GATEWAY_BINARY = $(CURDIR)/bin/gateway-race
test: export GORACE = atexit_sleep_ms=0
test: test-setup
	@$(MAKE) --no-print-directory lint
	go build -race -o bin/gateway-race ./cmd/gateway
	go test -race -count=1 -p 2 -timeout 30m ./...
	go run ./cmd/smoke --skip-group playwright-catalogue,puppeteer-catalogue

soak: build
	@scripts/setup.sh run
	go test -count=1 -timeout 60m -v ./gateway -run '^TestSoak$$' -sessions 2000

fleet-test: build
	@scripts/setup.sh fleet
	go test -count=1 -tags fleet -v ./e2e/fleet

dist:
	@scripts/dist.sh

# Records every supported client release again, or only those named: make pins RELEASES=puppeteer-core@26.3.0
pins: test-setup
	go run ./pins/gen $(RELEASES)
	go generate ./allowlist
