#!/bin/sh
# Builds a static archive for each platform into dist/, with their checksums.
set -eu
cd "$(dirname "$0")/.."

version=${VERSION:-$(git describe --tags --always --dirty)}
rm -rf dist
for platform in linux/amd64 linux/arm64 darwin/amd64 darwin/arm64; do
	name="gateway-$version-${platform%/*}-${platform#*/}"
	echo "dist/$name.tar.gz"
	mkdir -p "dist/$name"
	CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} \
		go build -trimpath -buildvcs=auto -ldflags "-s -w -X main.version=$version" -o "dist/$name/gateway" ./cmd/gateway
	cp -R LICENSE README.md SECURITY.md config.example.toml docs deploy "dist/$name"
	tar -C dist -czf "dist/$name.tar.gz" "$name"
	rm -r "dist/$name"
done
cd dist
if command -v sha256sum >/dev/null; then sha256sum -- *.tar.gz; else shasum -a 256 -- *.tar.gz; fi >SHA256SUMS
echo dist/SHA256SUMS
