"""What kernels usually call their arguments. Every name here is folded."""

import re
from collections.abc import Iterable


def fold(name: str) -> str:
    """`BLOCK_SIZE_M` gives `blocksizem`."""
    return name.replace("_", "").lower()


def stem(name: str) -> str:
    """A tensor's folded name without the mark of its kind: `a_ptr`, `desc_a` and `arg_A` give `a`."""
    folded = re.sub(r"(?<=ptr)\d+$", "", fold(name.removeprefix("arg_")))
    for mark in ("pointer", "ptr", "descriptor", "desc", "tensor"):
        folded = folded.removesuffix(mark).removeprefix(mark) or folded
    return folded


def matching(names: Iterable[str], usual: Iterable[str]) -> list[str]:
    """Those of `names` that fold to one of `usual`, in the order of `usual`."""
    folded = [(fold(name), name) for name in names]
    return [name for wanted in usual for each, name in folded if each == wanted]


def _spellings(patterns: str, side: str = "") -> tuple[str, ...]:
    return tuple(patterns.replace("@", side).split())


_SIDE = "block@ blocksize@ block@size tile@ tilesize@ @block @blocksize @tile blk@ bs@ b@ t@"
_SIZE = "@ size@ @size dim@ @dim gemm@"

TILE = {
    "block_m": _spellings(_SIDE, "m"),
    "block_n": _spellings(_SIDE, "n"),
    "block_k": _spellings(_SIDE, "k"),
    "group_m": _spellings("groupm groupsizem groupmsize gm gsm"),
    "split_k": _spellings("splitk splitkslices ksplit numksplit ksplits sk"),
}
SIDES = ("block_m", "block_n", "block_k")

SIZES = {
    "m": _spellings(_SIZE, "m"),
    "n": _spellings(f"{_SIZE} outfeatures", "n"),
    "k": _spellings(f"{_SIZE} infeatures", "k"),
    "batch": _spellings("batch batchsize batches nbatch numbatches b"),
    "groups": _spellings("groups numgroups ngroups numexperts nexperts g e"),
}

WEIGHTS = _spellings("w weight weights qweight")
OPERANDS = {
    "a": _spellings("a mat1 mata lhs x input inp act activations"),
    "b": (*_spellings("b mat2 matb rhs"), *WEIGHTS),
    "c": _spellings("c matc out output o result res dst dest"),
}

B_SCALES = _spellings("bs bscale bscales scaleb scalesb ws wscale wscales weightscale weightscales scales")
ZERO_POINTS = _spellings("zeros qzeros zeropoints bzp wzp bzeros wzeros")
_AUXILIARY = re.compile("scale|bias|zero|(?<!b)lock|workspace|mask|residual|topk")
GROUPING = _spellings(
    "sortedtokenids expertids groupaptrs groupoffsets groupsizes expertoffsets moffsets msizes mindices"
)

PRECISION = _spellings("inputprecision dotprecision precision allowtf32 usetf32")
PERSISTENT = _spellings("numsms numsm numcus numprograms")

# Arguments that give a kernel away, even if it has a GEMM's sizes and tile too.
OTHER_KERNELS = {
    "attention": _spellings("headdim blockdmodel smscale softmaxscale nctx seqlenq seqlenk iscausal"),
    "a convolution": _spellings(
        "kernelh kernelw kernelsize kernelheight padh padw padding paddingh dilation dilationh dilh"
    ),
    "sequences of varying lengths": _spellings("cuseqlens"),
}


def is_auxiliary(name: str) -> bool:
    """Whether a tensor of that name is neither an operand nor the result."""
    return bool(_AUXILIARY.search(fold(name))) or stem(name) in ("as", *B_SCALES, *ZERO_POINTS)
