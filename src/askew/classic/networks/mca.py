"""The five MCA models (Agarwal et al. 2020). Q is the question, V the image and C the history, end to end."""

from collections.abc import Sequence
from itertools import chain

import torch
from torch import Tensor, nn

from askew.classic.networks.base import Asked, Image, Network
from askew.classic.networks.blocks import Affine, CoAttention, Lstm, Summary
from askew.classic.networks.reuse import Padded, reused
from askew.classic.networks.sizes import Sizes
from askew.classic.tokens import Tokens

Entries = tuple[Tokens, ...]


class Net(Summary):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.project = nn.Linear(sizes.pool_output, sizes.width)

    def forward(self, guide: Padded, begun: Padded) -> Tensor:
        return self.project.forward(super().forward(guide, begun))


class _Mca(Network):
    closed_caption = True

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.question_lstm = Lstm(sizes)

    @reused()
    def _question(self, questions: Sequence[Tokens]) -> Padded:
        return self.question_lstm.read(self.words(questions))


class _WithHistory(_Mca):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.history_lstm = Lstm(sizes)

    @reused()
    def _history(self, histories: Sequence[Entries]) -> Padded:
        """C. An earlier round's is the start of a later round's, so only the latest are read."""
        within = {whole[:t]: whole for whole in sorted(histories, key=len) for t in range(1, len(whole) + 1)}
        place = {whole: number for number, whole in enumerate(dict.fromkeys(within[h] for h in histories))}
        states = self.history_lstm.read(self.words([tuple(chain(*whole)) for whole in place])).values.unbind()
        rows = [states[place[within[history]]][: _length(history)] for history in histories]
        return Padded.of(torch.cat(rows), [len(row) for row in rows])


def _length(history: Entries) -> int:
    return sum(map(len, history))


class McaI(_Mca):
    """e = Net_I(Q, V)"""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.project_image, self.image_net = Affine(sizes.channels, sizes.width), Net(sizes)

    def context(self, rounds: Sequence[Asked]) -> Tensor:
        return self._from_image([(r.question, r.image) for r in rounds])

    def _image(self, images: Sequence[Image]) -> Padded:
        regions = self.regions(images)
        return regions.with_values(self.project_image(regions.values))

    @reused()
    def _image_begun(self, images: Sequence[Image]) -> Padded:
        return self.image_net.begin(self._image(images))

    @reused()
    def _from_image(self, items: Sequence[tuple[Tokens, Image]]) -> Tensor:
        questions, images = zip(*items, strict=True)
        return self.image_net.forward(self.image_net.guide(self._question(questions)), self._image_begun(images))


class McaH(_WithHistory):
    """e = Net_H(Q, C)"""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.history_net = Net(sizes)

    def context(self, rounds: Sequence[Asked]) -> Tensor:
        # For all rounds at once, before they are split up by length.
        self._history([r.entries for r in rounds])
        self._question_as_guide([r.question for r in rounds])
        return self._from_history([(r.question, r.entries) for r in rounds])

    @reused()
    def _question_as_guide(self, questions: Sequence[Tokens]) -> Padded:
        return self.history_net.guide(self._question(questions))

    @reused()
    def _history_begun(self, histories: Sequence[Entries]) -> Padded:
        return self.history_net.begin(self._history(histories))

    @reused(lambda item: _length(item[1]))
    def _from_history(self, items: Sequence[tuple[Tokens, Entries]]) -> Tensor:
        questions, histories = zip(*items, strict=True)
        return self.history_net.forward(self._question_as_guide(questions), self._history_begun(histories))


class McaIH(McaI, McaH):
    """e = A_f([Net_I(Q, V); Net_H(Q, C)])"""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.fuse = Affine(2 * sizes.width, sizes.width, dropout=0.2)

    def context(self, rounds: Sequence[Asked]) -> Tensor:
        return self.fuse.forward(torch.cat([McaI.context(self, rounds), McaH.context(self, rounds)], 1))


class McaIHgq(McaI, _WithHistory):
    """History guides the question: e = Net_I(Q′, V), where (·, Q′) = Co_H(C, Q)"""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.history_net = CoAttention(sizes)

    def context(self, rounds: Sequence[Asked]) -> Tensor:
        histories = [r.entries for r in rounds]
        self._history(histories)  # at once, before they are split up by length
        begun = self.history_net.begin(self._question([r.question for r in rounds]))
        question = self.history_net.finish(self._history_as_guide(histories), begun)
        return self.image_net.forward(self.image_net.guide(question), self._image_begun([r.image for r in rounds]))

    @reused(_length)
    def _history_as_guide(self, histories: Sequence[Entries]) -> Padded:
        return self.history_net.guide(self._history(histories))


class McaIVgh(McaI):
    """Visually grounded history: e = A_f([Net_I(Q, V); Net_G(Q, G)]), where G has the rows Net_H(LSTM_h(Hⱼ), V)"""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.history_lstm, self.history_net, self.grounded_net = Lstm(sizes), Net(sizes), Net(sizes)
        self.fuse = Affine(2 * sizes.width, sizes.width, dropout=0.2)

    def context(self, rounds: Sequence[Asked]) -> Tensor:
        rows = self._grounded([(entry, r.image) for r in rounds for entry in r.entries])
        begun = self.grounded_net.begin(Padded.of(rows, [r.t for r in rounds]))
        from_history = self.grounded_net(self._question_as_guide([r.question for r in rounds]), begun)
        return self.fuse.forward(torch.cat([super().context(rounds), from_history], 1))

    @reused()
    def _question_as_guide(self, questions: Sequence[Tokens]) -> Padded:
        return self.grounded_net.guide(self._question(questions))

    @reused()
    def _image_begun_for_history(self, images: Sequence[Image]) -> Padded:
        return self.history_net.begin(self._image(images))

    @reused()
    def _grounded(self, items: Sequence[tuple[Tokens, Image]]) -> Tensor:
        entries, images = zip(*items, strict=True)
        guide = self.history_net.guide(self.history_lstm.read(self.words(entries)))
        return self.history_net.forward(guide, self._image_begun_for_history(images))
