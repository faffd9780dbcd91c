# From the top of the checkout: docker build -f docker/Dockerfile -t mobmind .

ARG BASE=docker.io/library/debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
# Packages first, so that a change to the source does not install them again.
COPY scripts/lib/packages.sh scripts/lib/dependencies.sh scripts/lib/
RUN ["bash", "-c", "source scripts/lib/packages.sh && source scripts/lib/dependencies.sh && need_packages ${build_packages[*]} ${node_packages[*]} ${deb_packages[*]}"]
COPY . .
RUN scripts/package

FROM ${BASE}
LABEL org.opencontainers.image.title="Mobmind" \
      org.opencontainers.image.description="Authoritative game-AI server for multiplayer games" \
      org.opencontainers.image.licenses="MIT"
COPY --from=build /src/build/packages/mobmind_*.deb /tmp/
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive \
       apt-get install --yes --no-install-recommends /tmp/mobmind_*.deb ca-certificates curl \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/* /tmp/mobmind_*.deb \
    && groupadd --gid 10001 mobmind \
    && useradd --uid 10001 --gid 10001 --no-create-home --shell /usr/sbin/nologin mobmind \
    && install -d -o mobmind -g mobmind /var/cache/mobmind /var/lib/mobmind

# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /usr/share/mobmind
# Beyond loopback, the server refuses to start without a secret or MOBMIND_INSECURE=true.
ENV MOBMIND_LISTEN=0.0.0.0 \
    MOBMIND_CACHE_DIR=/var/cache/mobmind
EXPOSE 7777 7780
# The start period leaves time to bake a large level. No certificate would name 127.0.0.1.
HEALTHCHECK --interval=10s --timeout=5s --start-period=10m \
    CMD curl --fail --silent --show-error --insecure --noproxy '*' \
        "http${MOBMIND_TLS_CERT:+s}://127.0.0.1:${MOBMIND_HTTP_PORT:-7780}/readyz"
ENTRYPOINT ["mobmind"]
CMD ["serve", "worlds/demo.toml"]
