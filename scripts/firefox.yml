# The second browser of the tests. Firefox needs GTK and ALSA even when headless, and its package does not ask for them.
name: rooftile-firefox
channels:
  - conda-forge
  - nodefaults
dependencies:
  - firefox=157.0
  - geckodriver=0.37.1
  - gtk3=3.24
  - alsa-lib=1.2
