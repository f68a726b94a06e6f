"""The chord network. It treats all twelve pitch classes alike, so it has no favourite key."""

import io
import warnings

import torch
from torch import Tensor, nn

from ost_transcribe.analysis.chord_estimation import NAMED_QUALITIES
from ost_transcribe.analysis.chroma import CHANNELS

_WIDTH = 26
_CONTEXT_SEGMENTS = 32


class Convolution(nn.Conv2d):
    """One whose weights may be stored at half precision."""

    def forward(self, maps: Tensor) -> Tensor:
        return self._conv_forward(maps, self.weight.float(), self.bias.float())


class AcrossPitchClasses(nn.Module):
    """Lets each pitch class see the others, by their interval above it."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.convolution = Convolution(inputs, outputs, (1, 12))

    def forward(self, maps: Tensor) -> Tensor:
        return self.convolution(torch.cat([maps, maps[..., :11]], -1))


class Residual(nn.Sequential):
    def forward(self, maps: Tensor) -> Tensor:
        return maps + super().forward(maps)


def _along_time(dilation: int) -> Residual:
    shape = {"dilation": (dilation, 1), "padding": (dilation, 0)}
    layer = Convolution(_WIDTH, _WIDTH, (3, 1), **shape)
    return Residual(layer, nn.ReLU(), Convolution(_WIDTH, _WIDTH, 1))


def _surroundings() -> Residual:
    """A song comes back to its chords, so a doubtful one is likely to be one of those around."""
    shape = {"stride": 1, "padding": (_CONTEXT_SEGMENTS, 0), "count_include_pad": False}
    mean = nn.AvgPool2d((2 * _CONTEXT_SEGMENTS + 1, 1), **shape)
    return Residual(Convolution(_WIDTH, 12, 1), nn.ReLU(), mean, Convolution(12, _WIDTH, 1))


def _across() -> Residual:
    narrow = _WIDTH // 2
    return Residual(Convolution(_WIDTH, narrow, 1), AcrossPitchClasses(narrow, _WIDTH), nn.ReLU())


class ChordNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            AcrossPitchClasses(CHANNELS, _WIDTH),
            nn.ReLU(),
            *(_along_time(1), _along_time(2), _across()),
            *(_along_time(4), _surroundings(), _across()),
            *(_along_time(1), _along_time(2), _across()),
            Convolution(_WIDTH, len(NAMED_QUALITIES) + 2, 1),
        )

    def forward(self, chroma: Tensor) -> tuple[Tensor, Tensor]:
        """Return log probabilities of the chords and of the bass: (batch, segments, classes)."""
        maps = self.layers(chroma).transpose(1, 2)
        chords = torch.cat([maps[:, :, :-2].flatten(2), maps[:, :, -2].mean(-1, keepdim=True)], -1)
        return chords.log_softmax(-1), maps[:, :, -1].log_softmax(-1)

    def to_onnx(self) -> bytes:
        stored, file = ChordNetwork(), io.BytesIO()
        stored.load_state_dict(self.state_dict())
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                stored.half(),
                (torch.zeros(1, CHANNELS, 8, 12),),
                file,
                input_names=["chroma"],
                output_names=["chords", "bass"],
                dynamic_axes={"chroma": {2: "segments"}},
                do_constant_folding=False,  # which would store the weights at full precision
                opset_version=17,
                dynamo=False,
            )
        return file.getvalue()
