"""The two trainable backbones. Each ends in Yang et al.'s batch normalization, then scales its output to unit norm.

The names of their parameters and buffers are keys in the stored weights.
"""

from collections.abc import Sequence

import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn.functional import normalize, one_hot, pad
from torchvision.models import AlexNet

from plateclick_embedding.inference.preprocessing import preprocess_photos
from plateclick_embedding.inference.types import Pixels


class FoodCnn(nn.Module):
    """The Food-CNN of Yang et al., Fig. 2."""

    INPUT_SIDE = 227
    EMBEDDING_SIZE = 1000

    def __init__(self) -> None:
        super().__init__()
        # With dropout, the two branches of the Siamese network would compute different functions.
        self.alexnet = AlexNet(self.EMBEDDING_SIZE, dropout=0)
        self.norm = nn.BatchNorm1d(self.EMBEDDING_SIZE, affine=False)
        # With torch's default initialization, the activations vanish before the last layer.
        for layer in self.alexnet.modules():
            if isinstance(layer, nn.Conv2d | nn.Linear):
                nn.init.kaiming_normal_(layer.weight)

    @classmethod
    def preprocess_photos(cls, photos: Sequence[bytes]) -> list[Pixels]:
        return preprocess_photos(photos, cls.INPUT_SIDE, Image.Resampling.BICUBIC)

    def forward(self, pixels: Tensor) -> Tensor:
        """Return features of unit L1 norm, as in §4.2."""
        return normalize(self.norm(self.alexnet((pixels / 127.5 - 1).permute(0, 3, 1, 2))), p=1)


class PrototypeHead(nn.Module):
    """A trainable head on the unit vectors of a frozen encoder.

    It first whitens the within-class variation, such as viewpoint and lighting, which also helps with unseen classes.
    It then adds the target vectors of the classes whose prototypes are similar to the input, and adds nothing if none
    is. A linear layer or a multilayer perceptron also learns the training classes, but degrades all other classes.
    """

    WHITENING_STRENGTH = 0.3
    SIMILARITY_THRESHOLD = 0.5
    LOGIT_SCALE = 15
    TARGET_WEIGHT = 2

    centre: Tensor
    whitening: Tensor

    def __init__(self, embedding_size: int, class_count: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(embedding_size))
        self.register_buffer("whitening", torch.eye(embedding_size))
        self.prototypes = nn.Parameter(torch.zeros(class_count, embedding_size))
        self.targets = nn.Parameter(torch.zeros(class_count, embedding_size))
        self.norm = nn.BatchNorm1d(embedding_size, affine=False)

    @torch.no_grad()
    def initialize_from_data(self, vectors: Tensor, labels: Tensor) -> None:
        """Fit the whitening to `vectors`, and set the prototypes and targets to the class means."""
        class_indicators = one_hot(labels).float()
        class_mean_weights = (class_indicators / class_indicators.sum(dim=0)).T
        self.centre.copy_(vectors.mean(dim=0))
        centered = normalize(vectors - self.centre)
        residuals = centered - (class_mean_weights @ centered)[labels]
        variances, eigenvectors = torch.linalg.eigh(residuals.T @ residuals)
        scales = (1 + self.WHITENING_STRENGTH * variances / variances.mean().clamp_min(1e-12)).rsqrt()
        self.whitening.copy_(eigenvectors * scales @ eigenvectors.T)
        self.prototypes.copy_(normalize(class_mean_weights @ self._whiten_vectors(vectors)))
        self.targets.copy_(self.prototypes)

    def forward(self, vectors: Tensor) -> Tensor:
        whitened = self._whiten_vectors(vectors)
        logits = self.LOGIT_SCALE * (whitened @ normalize(self.prototypes).T - self.SIMILARITY_THRESHOLD)
        probabilities = pad(logits, (0, 1)).softmax(dim=1)[:, :-1]  # the padded logit represents "no class"
        return normalize(self.norm(whitened + self.TARGET_WEIGHT * probabilities @ self.targets))

    def _whiten_vectors(self, vectors: Tensor) -> Tensor:
        return normalize((vectors - self.centre) @ self.whitening)
