name: tests
on: [push, pull_request]
permissions:
  contents: read
jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      MEMORYLAB_CACHE: ${{ github.workspace }}/../model-cache
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python start.py test
      - run: python start.py test -m browser
        env:
          MEMORYLAB_REQUIRE_BROWSER: ${{ runner.os == 'Linux' && '1' || '' }}
      - run: python start.py test -m packaging
      - name: The browser edition
        if: runner.os == 'Linux' && matrix.python == '3.14'
        run: |
          sudo apt-get update && sudo apt-get install -y webkit2gtk-driver xvfb
          python start.py test -m site
        env:
          MEMORYLAB_REQUIRE_BROWSER: "1"
      - name: Lint
        if: runner.os == 'Linux' && matrix.python == '3.11'
        run: .venv/bin/ruff check && .venv/bin/ruff format --check && .venv/bin/mypy && .venv/bin/lint-imports
