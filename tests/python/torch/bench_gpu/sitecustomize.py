"""With this folder on PYTHONPATH, a process that imports PyTorch or Triton finds a pretended GPU."""

import builtins

real_import = builtins.__import__


def watching_import(name, globals=None, locals=None, fromlist=(), level=0):
    if level == 0 and name.partition(".")[0] in ("torch", "triton"):
        builtins.__import__ = real_import
        real_import("pretended_gpu")
    return real_import(name, globals, locals, fromlist, level)


builtins.__import__ = watching_import
