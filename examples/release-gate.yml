# A GitHub Actions workflow that fails a pull request if the model got worse. Copy it to .github/workflows/.
# docs/gate.md says how to make the suite and the baseline, which are committed under eval/.
name: Release gate

on: pull_request

permissions:
  contents: read

jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # askew is not on PyPI. Keep a copy in your repository, as here, or install it from your own mirror.
      - run: pip install ./vendor/askew
      - name: Audit the model
        run: >
          askew audit eval/questions.csv --images eval/photos --model assistant.py:answer
          --suite eval/suite.jsonl --baseline eval/baseline --min-accuracy 70%
          --out runs/new --junit runs/gate.xml --markdown "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: audit
          path: runs/
