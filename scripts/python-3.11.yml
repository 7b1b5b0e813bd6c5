# The headers for the wheel's module for Python 3.11.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
