#!/bin/sh
# Installs what is missing, and says what it does.
#   setup.sh run     a Chromium
#   setup.sh test    also a C compiler, Node, the pinned npm clients and the linter
#   setup.sh fleet   also HAProxy and Redis
set -eu
cd "$(dirname "$0")/.."

LINTER_VERSION=2.15.0

say() { printf 'setup: %s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null 2>&1; }

# install_package DEBIAN_PACKAGES HOMEBREW_ARGUMENTS
# shellcheck disable=SC2086 # both arguments are lists of words
install_package() {
	if have apt-get; then
		root=""
		[ "$(id -u)" = 0 ] || root=sudo
		say "installing $1 with ${root:+sudo }apt-get"
		[ -n "${lists_updated:-}" ] || $root apt-get update -qq
		lists_updated=yes
		$root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $1 >/dev/null
	elif have brew; then
		say "installing $2 with Homebrew"
		brew install $2
	else
		say "install $1 with your package manager, then run this again"
		exit 1
	fi
}

browser() {
	# The gateway knows best where to look, so ask it.
	if bin/gateway doctor --cdp-port 0 --port 0 2>/dev/null | grep -q 'no Chromium found'; then
		install_package "chromium-headless-shell fonts-liberation" "--cask google-chrome"
	fi
}

node_is_recent() { have node && have npm && [ "$(node -p 'parseInt(process.versions.node)')" -ge 20 ]; }

node_20() {
	node_is_recent && return
	if have micromamba; then
		say "installing Node 22 from conda-forge into .tools/node"
		micromamba create -q -y -p "$PWD/.tools/node" -c conda-forge nodejs=22
	else
		install_package "nodejs npm" node
	fi
	node_is_recent && return
	say "the tests need Node 20 or later, and this system offers only $(node --version); install a newer one"
	exit 1
}

npm_packages() {
	for lock in e2e/package-lock.json e2e/*/package-lock.json; do
		folder=$(dirname "$lock")
		if [ -f "$lock" ] && ! cmp -s "$lock" "$folder/node_modules/.installed-lock"; then
			say "installing the pinned npm packages into $folder/node_modules"
			(cd "$folder" && npm ci --loglevel=error && cp package-lock.json node_modules/.installed-lock)
		fi
	done
}

linter() {
	.tools/golangci-lint version 2>/dev/null | grep -q " $LINTER_VERSION " && return
	say "building golangci-lint $LINTER_VERSION into .tools"
	GOBIN="$PWD/.tools" go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$LINTER_VERSION"
}

PATH="$PWD/.tools/node/bin:$PATH:/usr/sbin"
browser
[ "${1:-run}" = run ] && exit
have cc || install_package "gcc libc6-dev" gcc # for the race detector
have ps || install_package procps ""
have curl || install_package curl curl
have jq || install_package jq jq
node_20
npm_packages
if [ "$1" = fleet ]; then
	have haproxy || install_package haproxy haproxy
	have redis-server || install_package redis-server redis
else
	linter
fi
