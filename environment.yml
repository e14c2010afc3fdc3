name: mind-panel
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.15
  - pip
  # The libraries come through pip, since conda-forge's builds can lag behind pyproject.toml.
  - pip:
      - --editable .[test]
