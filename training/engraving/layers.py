"""The layers of the network that `ost_transcribe.engraving.network` runs."""

import torch
from torch import Tensor, nn

from ost_transcribe.engraving.network import OUTPUT_SIZES

_WIDTH = 120
_HEADS, _HEAD_WIDTH = 4, 16
_DROPOUT = 0.03


class Network(nn.Module):
    def __init__(self, feature_count: int) -> None:
        super().__init__()
        self.embed = nn.Sequential(
            nn.Linear(feature_count, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, _WIDTH)
        )
        self.blocks = nn.ModuleList(kind() for kind in 2 * (_Recurrence, _Attention, _Perceptron))
        self.dropout = nn.Dropout(_DROPOUT)
        self.heads = nn.Sequential(
            nn.LayerNorm(_WIDTH),
            nn.Linear(_WIDTH, _WIDTH),
            nn.ReLU(),
            nn.Linear(_WIDTH, sum(OUTPUT_SIZES)),
        )

    def forward(self, features: Tensor, places: Tensor) -> Tensor:
        """Take (batch, notes, ...) of `note_features` and of `note_places`."""
        hidden = self.embed(features)
        for block in self.blocks:
            normal = nn.functional.layer_norm(hidden, (_WIDTH,))
            hidden = hidden + self.dropout(block(normal, places))
        return self.heads(hidden)


class _Recurrence(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(_WIDTH, _WIDTH // 2, batch_first=True, bidirectional=True)
        self.mix = nn.Linear(_WIDTH, _WIDTH)

    def forward(self, hidden: Tensor, _: Tensor) -> Tensor:
        return self.mix(self.lstm(hidden)[0])


class _Perceptron(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(_WIDTH, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, _WIDTH))

    def forward(self, hidden: Tensor, _: Tensor) -> Tensor:
        return self.layers(hidden)


class _Attention(nn.Module):
    """Lets a note hear from its own line, which the order of time interleaves with the others.

    Each head learns how fast its interest fades with distance in pitch, back in time and ahead,
    and reports where the notes that it chose lie.
    """

    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(_WIDTH, 3 * _HEADS * _HEAD_WIDTH)
        self.mix = nn.Linear(_HEADS * (_HEAD_WIDTH + 2), _WIDTH)
        fadings = [(3, 0.7, 6), (3, 6, 0.7), (0.3, 2, 2), (2, 0.1, 0.1)]
        self.log_fadings = nn.Parameter(torch.tensor(fadings).log().T.flatten())

    def forward(self, hidden: Tensor, places: Tensor) -> Tensor:
        projected = self.project(hidden).unflatten(2, (3 * _HEADS, _HEAD_WIDTH)).transpose(1, 2)
        queries, keys, values = projected.split(_HEADS, 1)
        places = places[:, None]
        octaves, beats = (place[:, :, None] - place[..., None] for place in places.unbind(3))
        by_pitch, back, ahead = self.log_fadings.exp().view(3, _HEADS, 1, 1)
        fading = by_pitch * octaves.abs() + back * (-beats).relu() + ahead * beats.relu()
        scores = queries / _HEAD_WIDTH**0.5 @ keys.transpose(2, 3) - fading
        shares = scores.clamp(min=-30).softmax(3)  # far smaller shares would be slow denormals
        offsets = torch.tanh(shares @ places - places)
        return self.mix(torch.cat([shares @ values, offsets], 3).transpose(1, 2).flatten(2))
