"""Turns the core's account of a routing into a batch whose tokens take those very experts."""

from collections.abc import Sequence

import torch


def rows_of_experts(
    sample: Sequence[int], experts: int, touched: int, rows: int, tokens: int
) -> tuple[int, ...]:
    """The rows of each expert that has some, busiest first. They add up to `rows`.

    `sample` is a report's `rows_by_expert`, which has at most 128 entries however many `experts` there are.
    """
    touched = min(max(touched, -(-rows // tokens)), rows)  # A token takes an expert at most once.
    counts = [max(sample[expert * len(sample) // experts], 1) for expert in range(touched)]
    # What rounding lost goes to the emptiest, and what it added comes off the fullest.
    while missing := rows - sum(counts):
        counts.sort(reverse=missing < 0)
        movable = [i for i, count in enumerate(counts) if (count < tokens if missing > 0 else count > 1)]
        for i in movable[: abs(missing)]:
            counts[i] += 1 if missing > 0 else -1
    return tuple(sorted(counts, reverse=True))


def choose_experts(
    local_rows: Sequence[int], local_experts: int, experts: int, tokens: int, top_k: int
) -> torch.Tensor:
    """[tokens, top_k] ids. This GPU's experts have the lowest, and among those the touched ones do."""
    counts = torch.zeros(experts, dtype=torch.int64)
    counts[torch.randperm(len(local_rows))] = torch.tensor(local_rows)
    if remote_experts := experts - local_experts:
        share, left = divmod(tokens * top_k - sum(local_rows), remote_experts)
        counts[local_experts:] = share
        counts[local_experts : local_experts + left] += 1
    # No expert has more rows than there are tokens, so dealing them in turn gives a token none twice.
    ids = torch.arange(experts).repeat_interleave(counts).reshape(top_k, tokens).T
    return ids[torch.randperm(tokens)].contiguous()


def logits_for(ids: torch.Tensor, experts: int) -> torch.Tensor:
    """A router's scores under which each token's best experts are its ids, in order."""
    chosen = torch.linspace(1, 0, ids.shape[1]).expand(ids.shape)
    return (torch.rand(len(ids), experts) - 2).scatter(1, ids, chosen)
