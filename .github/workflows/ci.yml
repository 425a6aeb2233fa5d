name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    # The script takes its programs from Debian. `--init` reaps the processes that the fault tests kill.
    container:
      image: node:20-bookworm
      options: --init
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: git config --global --add safe.directory '*'
      - run: .ci/run

  image:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - run: docker build -t calibrant .
      - name: Start it, and post a run
        run: |
          key=$(docker run --rm -v calibrant:/data calibrant keys create)
          docker run -d --name calibrant -v calibrant:/data -p 127.0.0.1:8787:8787 calibrant
          curl -fsS --retry 30 --retry-delay 2 --retry-all-errors http://127.0.0.1:8787/readyz
          curl -fsS -H "Authorization: Bearer $key" http://127.0.0.1:8787/v1/runs -d '{"agent": "a", "confidence": 0.8}'
          curl -fsS -H "Authorization: Bearer $key" http://127.0.0.1:8787/v1/agents/a/report
      - if: failure()
        run: docker logs calibrant
