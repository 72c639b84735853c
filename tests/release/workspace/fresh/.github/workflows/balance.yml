# Written by kaligen init. It is yours to edit.
name: balance

on:
  pull_request:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      # Where kaligen is installed from. A commit or a tag keeps the gate from changing under you.
      KALIGEN_URL: "https://example.com/team/kaligen.git"
      KALIGEN_REVISION: "v0.1.0"
      KALIGEN_CACHE_DIR: ${{ github.workspace }}/.kaligen-cache
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install kaligen
        run: |
          if [ -z "$KALIGEN_URL" ] || [ -z "$KALIGEN_REVISION" ]; then
            echo "::error::Set KALIGEN_URL and KALIGEN_REVISION, in this workflow or as repository variables."
            exit 2
          fi
          python -m pip install "git+${KALIGEN_URL}@${KALIGEN_REVISION}"
      # Kernels are compiled for one CPU, and runners differ. So each run restores the latest cache
      # and saves what it added. A kernel from other sources is never used.
      - name: Cache the compiled engine
        uses: actions/cache@v4
        with:
          path: .kaligen-cache
          key: kaligen-${{ runner.os }}-${{ env.KALIGEN_REVISION }}-${{ github.run_id }}
          restore-keys: kaligen-${{ runner.os }}-${{ env.KALIGEN_REVISION }}-
      - name: Check the balance
        run: kaligen check configs/balance.yaml --junit reports/gate/junit.xml --out reports/gate --force
      - name: Keep the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: balance-report
          path: reports/gate
          if-no-files-found: ignore
