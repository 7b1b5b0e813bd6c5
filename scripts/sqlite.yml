# The SQLite that an installed copy carries. This build needs only the C library. The usual one needs 40 MB of ICU,
# and environment.yml can hold no other, because Node needs ICU too.
name: rooftile-sqlite
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libsqlite=3.54.1=*_100
