# Builds and tests the Python package. 3.12 is the first release for which nanobind uses the stable ABI, so this
# module serves every later one too.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - nanobind=2.12.0
  - scikit-build-core=1.1.1
  - pip
  - python-build=1.6.1
  - pytest=9.1.1
