"""Gives Triton's interpreter a GPU's bf16 and fp8 arithmetic, tl.dot_scaled, and loops to any bound."""

import numpy as np
import torch
import triton.language as tl
from triton.runtime import interpreter
from triton.runtime.interpreter import InterpreterBuilder, TensorHandle

NARROW = {"bf16": (torch.bfloat16, torch.uint16), "fp8e4nv": (torch.float8_e4m3fn, torch.uint8)}


def decode(handle):
    if handle.dtype.name not in NARROW:
        return handle.data
    return torch.from_numpy(handle.data.copy()).view(NARROW[handle.dtype.name][0]).float().numpy()


def encode(values, dtype):
    if dtype.name not in NARROW:
        return TensorHandle(values.astype(interpreter._get_np_dtype(dtype)), dtype)
    narrow, bits = NARROW[dtype.name]
    return TensorHandle(torch.from_numpy(values.astype(np.float32)).to(narrow).view(bits).numpy(), dtype)


def cast(_builder, source, to, _rounding=None):
    return encode(decode(source), to.scalar)


def binary_op(builder, left, right, operation):
    if left.dtype.name not in NARROW:
        return real_binary_op(builder, left, right, operation)
    return encode(operation(decode(left), decode(right)), left.dtype)


def dot(_builder, a, b, total, *_options):
    return TensorHandle(np.matmul(decode(a), decode(b), dtype=total.data.dtype) + total.data, total.dtype)


def scaled_rows(values, scales, element_format):
    if element_format.name == "E2M1":
        codes = np.stack((values & 15, values >> 4), -1).reshape(len(values), -1).astype(np.int32)
        exponents, halves = codes >> 1 & 3, codes & 1
        magnitudes = np.where(exponents == 0, halves / 2, (1 + halves / 2) * 2.0 ** (exponents - 1))
        values = np.where(codes & 8, -magnitudes, magnitudes)
    if scales is None:
        return values
    factors = 2.0 ** (scales.data.astype(np.int32) - 127) if scales.dtype == tl.uint8 else decode(scales)
    return values * factors.repeat(values.shape[1] // factors.shape[1], 1)


def dot_scaled(_builder, a, a_scales, a_format, b, b_scales, b_format, _fast, _a_packs, _b_packs, total):
    product = scaled_rows(decode(a), a_scales, a_format) @ scaled_rows(decode(b).T, b_scales, b_format).T
    return encode(product + total.data, total.dtype)


def patch_tensor(tensor, scope):
    real_patch_tensor(tensor, scope)
    scope.set_attr(tensor, "__index__", lambda self: int(self.handle.data.item()))


real_binary_op, real_patch_tensor = InterpreterBuilder.binary_op, interpreter._patch_lang_tensor
interpreter._patch_lang_tensor = patch_tensor
InterpreterBuilder.cast_impl = InterpreterBuilder.create_fp_to_fp = cast
InterpreterBuilder.binary_op = binary_op
InterpreterBuilder.create_dot = dot
InterpreterBuilder.create_dot_scaled = dot_scaled
