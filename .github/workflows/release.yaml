# A tag such as v1.2.3 publishes the image, the OLM bundle's image, the installer, the chart and the programs.
# All are signed with the workflow's own identity, so there is no key to keep.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+", "v[0-9]+.[0-9]+.[0-9]+-*"]

permissions:
  contents: read

env:
  VERSION: ${{ github.ref_name }}

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
    - uses: actions/checkout@v5
      with:
        persist-credentials: false
        # test/upgrade builds an earlier release.
        fetch-depth: 0
    - uses: actions/setup-go@v6
      with:
        go-version-file: go.mod
    - run: make test

  publish:
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
      id-token: write
      attestations: write
    steps:
    - uses: actions/checkout@v5
      with:
        persist-credentials: false
    - uses: actions/setup-go@v6
      with:
        go-version-file: go.mod
        # What is published is built from the source alone.
        cache: false
    - uses: sigstore/cosign-installer@v4.0.0
    - name: Name the images
      run: |
        repository=ghcr.io/${GITHUB_REPOSITORY,,}
        {
          echo "IMG=$repository:$VERSION"
          echo "BUNDLE_IMG=$repository-bundle:$VERSION"
          echo "BUNDLE_VERSION=${VERSION#v}"
        } >>"$GITHUB_ENV"
    - name: Build the installer, the chart, the programs and the bundle
      run: make release bundle
    - name: Push the images
      env:
        TOKEN: ${{ github.token }}
      run: |
        docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
        make image-push bundle-push
    - name: Sign the images and the checksums
      id: signed
      run: |
        digest() { docker buildx imagetools inspect "$1" --format '{{json .Manifest.Digest}}' | tr -d '"'; }
        manager=$(digest "$IMG")
        bundle=$(digest "$BUNDLE_IMG")
        cosign sign --yes "${IMG%:*}@$manager" "${BUNDLE_IMG%:*}@$bundle"
        cosign sign-blob --yes --bundle dist/release/SHA256SUMS.sigstore.json dist/release/SHA256SUMS
        {
          echo "image=${IMG%:*}"
          echo "digest=$manager"
        } >>"$GITHUB_OUTPUT"
    - name: Attest where the files came from
      uses: actions/attest-build-provenance@v3
      with:
        subject-checksums: dist/release/SHA256SUMS
    - name: Attest where the image came from
      uses: actions/attest-build-provenance@v3
      with:
        subject-name: ${{ steps.signed.outputs.image }}
        subject-digest: ${{ steps.signed.outputs.digest }}
        push-to-registry: true
    - name: Create the release
      env:
        GH_TOKEN: ${{ github.token }}
        PRERELEASE: ${{ contains(github.ref_name, '-') }}
      run: gh release create "$VERSION" --verify-tag --generate-notes --prerelease="$PRERELEASE" dist/release/*
