"""The losses. Scores are rounds × options."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid

from askew.core.catalogue import DenseLoss


def cross_entropy(scores: Tensor, weights: Tensor, true: Tensor) -> Tensor:
    """For each round."""
    return torch.nn.functional.cross_entropy(scores + weights.log(), true, reduction="none")


def soft_label_loss(scores: Tensor, weights: Tensor, labels: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(scores, labels, weights, reduction="sum") / weights.sum()


def dense_loss(name: DenseLoss, scores: Tensor, weights: Tensor, true: Tensor, relevance: Tensor) -> Tensor:
    """R0 to R4 of Qi et al., summed over the rounds, or the mean that Agarwal et al. fine-tune MCA with."""
    real, relevant = weights > 0, relevance > 0
    options, k = real.sum(1), relevant.sum(1)
    log_p = scores.masked_fill(~real, -torch.inf).log_softmax(1).masked_fill(~real, 0)
    yes, no = logsigmoid(scores), logsigmoid(-scores)
    match name:
        case "mca":
            return -(relevance * log_p).sum(1).mean()
        case "r0":
            terms, divisor = (scores.sigmoid() - relevance) ** 2, options + 1
        case "r1":
            terms, divisor = -relevance * log_p, k + 1
        case "r2":
            terms, divisor = -(1 + relevance) * (relevance * yes + (1 - relevance) * no), options
        case "r3":  # each relevant option against all that are less so
            rivals = (relevance[:, None] < relevance[..., None]) & real[:, None]
            rivals |= torch.eye(scores.shape[1], dtype=torch.bool, device=scores.device)
            terms = (torch.where(rivals, scores[:, None], -torch.inf).logsumexp(2) - scores) * relevant
            divisor = k + 1
        case "r4":
            share = relevance / relevance.sum(1, keepdim=True)
            terms, divisor = -20 * (share * yes + (share.amax(1, keepdim=True) - share) * no), options
    return ((cross_entropy(scores, weights, true) + (terms * real).sum(1)) / divisor).sum()
