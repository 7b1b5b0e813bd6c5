# The headers for the wheel's module for Python 3.10, and the oldest Python that the tests run on.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.10
  - pip
  - pytest=9.1.1
