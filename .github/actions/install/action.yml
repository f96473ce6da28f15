name: Install
description: Python, uv and the project, with the versions pinned in requirements.txt

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      with:
        python-version: "3.12"
    - run: python -m pip install uv
      shell: bash
    - run: uv pip install --system --requirements requirements.txt --editable .
      shell: bash
