# The package inside real PyTorch and Triton, neither of which needs a GPU for these tests.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - triton=3.6.0
  - pytorch-cpu=2.14.1
  - numpy
  - pandas
  - pytest=9.1.1
