# Runs one shard in each job, and merges them. Make `merge` the required job.
# The two `if` lines let a shard that exits 1 reach the merge.
on: pull_request
jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        index: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - run: npm ci
      - run: npx ratecheck check --runs 100000 --shard ${{ matrix.index }}/4 --results shard.json
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.index }}
          path: shard.json
  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: npm ci
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - run: npx ratecheck merge shards
