"""The training loop. Each step has a seed of its own, so a resumed training gives the same weights."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import torch
from torch import Tensor

from askew.classic.folder import Stored
from askew.classic.networks.p1 import P1
from askew.classic.networks.sgl import Sgl
from askew.classic.training import checkpoint
from askew.classic.training.batches import Batch, make_batch, rounds_of
from askew.classic.training.checkpoint import Position
from askew.classic.training.extras import Tables
from askew.classic.training.losses import cross_entropy, dense_loss, soft_label_loss
from askew.classic.training.plan import Stage
from askew.core.dialog import Dialog, Round
from askew.core.errors import InputError
from askew.core.metrics import Ranking

SAVE_EVERY = 300  # seconds, and after each epoch
JOINT_RATE = 1 / 20  # the dictionary scorer's share of the learning rate while it is trained with P1


@dataclass
class Trainer:
    stored: Stored
    training: Sequence[Dialog]
    validation: Sequence[Dialog]
    seed: int
    coreference: Tables | None
    soft_labels: Callable[[Sequence[Round]], Sequence[Any]] | None
    mixed: bool
    path: Path  # of the checkpoint
    progress: Callable[[int, int], None]
    report: Callable[[dict[str, Any]], None]

    def run(self, stages: Sequence[Stage]) -> Position:
        network = self.stored.network
        at, best, moments = Position(), checkpoint.Weights(), dict[int, checkpoint.Weights]()
        if self.path.exists():
            at, weights, best, moments = checkpoint.load(self.path)
            network.load_state_dict(weights)
        started = time.perf_counter() - at.seconds
        used = [[d for d in self.training if rounds_of(d, dense=bool(stage.dense))] for stage in stages]
        steps = [math.ceil(len(dialogs) / stage.batch) for dialogs, stage in zip(used, stages, strict=True)]
        totals = [count * stage.epochs for count, stage in zip(steps, stages, strict=True)]

        while at.stage < len(stages):
            stage, optimiser = stages[at.stage], self._optimiser(stages[at.stage], moments)
            if isinstance(network, P1):
                network.part = stage.part
            while at.epoch < stage.epochs:
                order = Random(f"{self.seed}/{at.stage}/{at.epoch}").sample(used[at.stage], len(used[at.stage]))
                network.train()
                while at.step < steps[at.stage]:
                    self.progress(sum(totals[: at.stage]) + at.epoch * steps[at.stage] + at.step, sum(totals))
                    torch.manual_seed(Random(f"{self.seed}/{at.stage}/{at.epoch}/{at.step}").getrandbits(63))
                    rate = stage.rate(at.epoch + at.step / steps[at.stage])
                    for group, share in zip(optimiser.param_groups, (1, JOINT_RATE), strict=False):
                        group["lr"] = rate * share
                    dialogs = order[at.step * stage.batch : (at.step + 1) * stage.batch]
                    at.losses.append(self._step(dialogs, stage, at.epoch, optimiser))
                    at.step += 1
                    if at.step == steps[at.stage]:
                        best = self._end_epoch(at, stage, best)
                    elif time.perf_counter() - started - at.seconds < SAVE_EVERY:
                        continue
                    at.seconds = time.perf_counter() - started
                    checkpoint.save(self.path, at, network.state_dict(), best, optimiser)
                at.epoch, at.step, at.losses = at.epoch + 1, 0, []
            network.load_state_dict(best)
            at.stage, at.epoch, at.best, moments = at.stage + 1, 0, None, {}
        self.progress(sum(totals), sum(totals))
        return at

    def _optimiser(self, stage: Stage, moments: dict[int, checkpoint.Weights]) -> torch.optim.Optimizer:
        groups: dict[bool, list[Tensor]] = {}
        for name, parameter in self.stored.network.named_parameters():
            groups.setdefault(stage.part == "both" and name.startswith("dictionary."), []).append(parameter)
        parameters = [{"params": groups[slow]} for slow in sorted(groups)]
        optimiser = (
            torch.optim.Adam(parameters, betas=(0.9, 0.98), eps=1e-9, fused=True)
            if stage.optimiser == "adam"
            else torch.optim.Adamax(parameters)
        )
        optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
        return optimiser

    def _step(self, dialogs: Sequence[Dialog], stage: Stage, epoch: int, optimiser: torch.optim.Optimizer) -> float:
        rounds = [round_ for dialog in dialogs for round_ in rounds_of(dialog, dense=bool(stage.dense))]
        by_number = groupby(sorted(rounds, key=lambda r: r.round_id), key=lambda r: r.round_id)
        losses = []
        for group in [list(group) for _, group in by_number] if stage.update_each_round else [rounds]:
            loss = self._loss(make_batch(group, self.stored, stage.option_share), stage, epoch)
            losses.append(loss.item())
            if not math.isfinite(losses[-1]):
                raise InputError("the loss is no longer a number: are all features finite? Or try --precision full")
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        return fmean(losses)

    def _scores(self, batch: Batch) -> Tensor:
        network = self.stored.network
        with torch.autocast(network.device.type, torch.bfloat16, enabled=self.mixed):
            return network.scores(batch.asked, batch.options, batch.columns)

    def _loss(self, batch: Batch, stage: Stage, epoch: int) -> Tensor:
        scores, network = self._scores(batch), self.stored.network
        if stage.dense:
            relevance = batch.table([round_.turn.relevance or () for round_ in batch.rounds])
            return dense_loss(stage.dense, scores, batch.weights, batch.true, relevance)
        if self.soft_labels and stage.soft_from is not None and epoch >= stage.soft_from:
            loss = soft_label_loss(scores, batch.weights, batch.table(self.soft_labels(batch.rounds)))
        else:
            loss = cross_entropy(scores, batch.weights, batch.true).mean()
        if self.coreference and isinstance(network, Sgl):
            opened = network.edges(batch.asked).values[..., 1]  # the very samples that gave the scores
            target = torch.zeros_like(opened)
            for row, r in zip(target, batch.rounds, strict=True):
                row[: r.round_id] = torch.tensor(self.coreference[str(r.dialog.image_id)][r.round_id - 1, : r.round_id])
            loss = loss + ((opened - target) ** 2).mean()
        return loss

    def _end_epoch(self, at: Position, stage: Stage, best: checkpoint.Weights) -> checkpoint.Weights:
        measured = self._validate(stage.batch)
        at.epochs.append({"epoch": len(at.epochs) + 1, "loss": fmean(at.losses), **measured})
        self.report(at.epochs[-1])
        # Dense and soft labels give up MRR for NDCG on purpose. Without dense annotations, the last epoch wins.
        taught = stage.soft_from is not None and at.epoch >= stage.soft_from
        merit = measured["ndcg" if stage.dense or taught else "mrr"] or 0
        if at.best is not None and merit < at.best and at.epoch != stage.soft_from:
            return best
        at.best = merit
        return {name: tensor.detach().cpu().clone() for name, tensor in self.stored.network.state_dict().items()}

    @torch.no_grad()
    def _validate(self, size: int) -> dict[str, float | None]:
        self.stored.network.eval()
        reciprocals, gains = [], []
        for start in range(0, len(self.validation), size):
            rounds = [round_ for dialog in self.validation[start : start + size] for round_ in rounds_of(dialog)]
            for round_, row in zip(rounds, self._scores(make_batch(rounds, self.stored)).tolist(), strict=True):
                turn = round_.turn
                ranking = Ranking(turn.options, row[: len(turn.options)])
                reciprocals.append(1 / ranking.rank(turn.answer or ""))
                if turn.relevance and (gain := ranking.ndcg(turn.relevance)) is not None:
                    gains.append(gain)
        return {"mrr": fmean(reciprocals), "ndcg": fmean(gains) if gains else None}
