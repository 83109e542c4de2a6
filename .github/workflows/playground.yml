# Publishes the playground on GitHub Pages, for a tag such as v1.2.3 or by hand. In the repository's settings, the
# source of Pages must be "GitHub Actions", and the environment github-pages must admit those tags.
name: playground

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

concurrency: playground

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install 1.95 --profile minimal --target wasm32-wasip1 && rustup default 1.95
      - run: npm ci --no-audit --no-fund
      - run: node playground/build.mjs
      - name: It must give the command's bytes
        run: |
          cargo build --locked
          cd "$(mktemp -d)"
          node "$GITHUB_WORKSPACE"/tests/playground/results.mjs "$GITHUB_WORKSPACE"/{playground/dist,target/debug/smidge}
      - uses: actions/upload-pages-artifact@v3
        with:
          path: playground/dist

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
