# Build from the repository's root:
#   docker build -f deploy/Dockerfile -t cdp-gateway .
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=devel
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=${VERSION}" -o /gateway ./cmd/gateway

FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates chromium-headless-shell fonts-liberation fonts-noto-color-emoji tini \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --create-home --home-dir /var/lib/cdp-gateway gateway
COPY --from=build /gateway /usr/local/bin/gateway
USER 10001
# With these hosts the gateway starts only once [tls] is set: see docs/deploy.md.
ENV GATEWAY_HOME=/var/lib/cdp-gateway GATEWAY_CDP_HOST=0.0.0.0 GATEWAY_SERVER_HOST=0.0.0.0
EXPOSE 9222 7777
ENTRYPOINT ["/usr/bin/tini", "--", "gateway"]
CMD ["cdp"]
