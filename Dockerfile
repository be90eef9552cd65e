ARG BASE_IMAGE=golang:1.26
# Go cross-compiles, so the builder needs no emulation.
FROM --platform=$BUILDPLATFORM ${BASE_IMAGE} AS builder
WORKDIR /workspace

# The modules get a layer of their own, which a change to the source leaves cached.
COPY go.mod go.sum ./
RUN go mod download

COPY . .
ARG TARGETARCH
ARG VERSION=devel
ARG COMMIT
RUN hack/build-rootfs.sh /rootfs "$TARGETARCH" "$VERSION" "$COMMIT"

# hack/image writes the same image without a daemon, and its test holds the two together.
FROM scratch
COPY --from=builder /rootfs /
USER 65532:65532
ENTRYPOINT ["/manager"]
