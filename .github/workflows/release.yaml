# A tag such as v1.2.3 publishes the image, the OLM bundle's image, the installer and the binaries.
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
    steps:
    - uses: actions/checkout@v5
      with:
        persist-credentials: false
    - uses: actions/setup-go@v6
      with:
        go-version-file: go.mod
        # What is published is built from the source alone.
        cache: false
    - name: Name the images
      run: |
        repository=ghcr.io/${GITHUB_REPOSITORY,,}
        {
          echo "IMG=$repository:$VERSION"
          echo "BUNDLE_IMG=$repository-bundle:$VERSION"
          echo "BUNDLE_VERSION=${VERSION#v}"
        } >>"$GITHUB_ENV"
    - name: Build the installer, the binaries and the bundle
      run: make release bundle
    - name: Push the images
      env:
        TOKEN: ${{ github.token }}
      run: |
        docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
        make image-push bundle-push
    - name: Create the release
      env:
        GH_TOKEN: ${{ github.token }}
        PRERELEASE: ${{ contains(github.ref_name, '-') }}
      run: gh release create "$VERSION" --verify-tag --generate-notes --prerelease="$PRERELEASE" dist/release/*
