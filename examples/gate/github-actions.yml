# Save as .github/workflows/ratecheck.yml
name: ratecheck
on: pull_request
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      - run: npx ratecheck gate --markdown gate.md --junit gate.xml
      - if: ${{ !cancelled() && hashFiles('gate.md') != '' }}
        run: cat gate.md >> "$GITHUB_STEP_SUMMARY"
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: counterexamples
          path: .ratecheck
          include-hidden-files: true
