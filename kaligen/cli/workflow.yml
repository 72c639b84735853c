name: @@name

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
      KALIGEN_URL: @@url
      KALIGEN_REVISION: @@revision
      KALIGEN_CACHE_DIR: ${{ github.workspace }}/.kaligen-cache
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install kaligen
        env:
          # For a private repository: a secret with a token that may read it.
          KALIGEN_TOKEN: ${{ secrets.KALIGEN_TOKEN }}
        run: |
          if [ -z "$KALIGEN_URL" ] || [ -z "$KALIGEN_REVISION" ]; then
            echo "::error::Set KALIGEN_URL and KALIGEN_REVISION, in this workflow or as repository variables."
            exit 2
          fi
          if [ -n "$KALIGEN_TOKEN" ]; then
            export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="credential.${KALIGEN_URL}.helper"
            # shellcheck disable=SC2016
            export GIT_CONFIG_VALUE_0='!f() { echo username=token; echo "password=$KALIGEN_TOKEN"; }; f'
          fi
          python -m pip install "git+${KALIGEN_URL}@${KALIGEN_REVISION}"
      # Kernels are compiled for one CPU, and runners differ. So each run restores the latest cache
      # and saves what it added. A kernel from other sources is never used.
      - name: Restore the compiled engine
        id: engine
        uses: actions/cache/restore@v5
        with:
          path: .kaligen-cache
          key: kaligen-${{ runner.os }}-${{ env.KALIGEN_REVISION }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: kaligen-${{ runner.os }}-${{ env.KALIGEN_REVISION }}-
      - name: Check the balance@@folder
        run: kaligen check @@gate --junit reports/gate/junit.xml --out reports/gate --force
      - name: Save the compiled engine, whatever the verdict
        if: ${{ !cancelled() && steps.engine.outputs.cache-primary-key }}
        uses: actions/cache/save@v5
        with:
          path: .kaligen-cache
          key: ${{ steps.engine.outputs.cache-primary-key }}
      - name: Keep the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: balance-report
          path: @@report
          if-no-files-found: ignore
