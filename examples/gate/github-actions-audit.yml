# Save as .github/workflows/ratecheck.yml, and put your own module in place of my_library.optim.
name: ratecheck
on: pull_request
permissions:
  contents: read
jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install numpy .
      - run: npm ci
      - run: npx ratecheck audit my_library.optim --markdown audit.md
      - if: ${{ !cancelled() && hashFiles('audit.md') != '' }}
        run: cat audit.md >> "$GITHUB_STEP_SUMMARY"
