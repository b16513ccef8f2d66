"""Places a graph's nodes so that linked ones lie near and no two names overlap."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .axis import WIDTH, fitted_apart, text_width

_ROUNDS = 150
_LONGEST_NAME = 140


class Node(NamedTuple):
    id: str
    label: str
    radius: float
    x: float = 0.0
    y: float = 0.0


def _distances(count: int, lengths: Mapping[tuple[int, int], float]) -> Any:
    far = np.full((count, count), np.inf)
    for (a, b), length in lengths.items():
        far[a, b] = far[b, a] = length
    np.fill_diagonal(far, 0)
    for via in range(count):
        far = np.minimum(far, far[:, via, None] + far[via])
    linked = np.isfinite(far)
    return np.where(linked, far, far[linked].max() * 0.6 + 1)


def _embedded(far: Any) -> Any:
    """Classical scaling, then stress majorisation; turned so that the long side lies flat."""
    count = len(far)
    centre = np.eye(count) - 1 / count
    sizes, directions = np.linalg.eigh(-centre @ far**2 @ centre / 2)
    points = directions[:, -2:] * np.sqrt(np.abs(sizes[-2:]))
    points += np.random.default_rng(0).normal(0, 0.01, points.shape)  # parts equal nodes
    weight = (1 - np.eye(count)) / (far + np.eye(count)) ** 2
    inverse = np.linalg.pinv(np.diag(weight.sum(1)) - weight)
    for _ in range(_ROUNDS):
        pull = weight * far / (np.linalg.norm(points[:, None] - points, axis=2) + 1e-9)
        points = inverse @ ((np.diag(pull.sum(1)) - pull) @ points)
    return points @ np.linalg.svd(points, full_matrices=False)[2].T


def _parted(points: Any, boxes: Any) -> Any:
    """Overlapping boxes push each other apart, along the side on which they overlap less."""
    room = (boxes[:, None] + boxes) / 2
    room[np.diag_indices(len(points))] = 0
    for _ in range(_ROUNDS * 2):
        across, down = (np.abs(points[:, n, None] - points[:, n]) < room[..., n] for n in (0, 1))
        ones, others = np.nonzero(across & down)
        if not len(ones):
            break
        apart, pushes = points[ones] - points[others], np.zeros_like(points)
        overlap = room[ones, others] - np.abs(apart)
        side = overlap == overlap.min(1, keepdims=True)
        np.add.at(pushes, ones, np.sign(apart) * (overlap / 2 + 0.5) * side)
        points = points + pushes
        points[:, 0] = points[:, 0].clip(boxes[:, 0] / 2, WIDTH - boxes[:, 0] / 2)
    return points


def place(
    nodes: Sequence[Node], lengths: Mapping[tuple[str, str], float]
) -> tuple[dict[str, Node], float]:
    """Lay out two or more nodes. Return them with positions, and the drawing's height."""
    labels = fitted_apart((node.label for node in nodes), _LONGEST_NAME)
    nodes = [node._replace(label=labels[node.label]) for node in nodes]
    number = {node.id: n for n, node in enumerate(nodes)}
    far = _distances(len(nodes), {(number[a], number[b]): n for (a, b), n in lengths.items()})
    points = _embedded(far)
    spread = np.maximum(np.ptp(points, axis=0), 1)
    side = len(nodes) ** 0.5
    room = np.array([min(WIDTH - _LONGEST_NAME - 20, 210 * side), 85 * side - 60])
    points = (points - (points.min(0) + points.max(0)) / 2) / spread * room + [WIDTH / 2, 0]
    boxes = np.array(
        [
            (max(text_width(n.label), 2 * n.radius) + 2 * n.radius, 3.5 * n.radius + 18)
            for n in nodes
        ]
    )
    points = _parted(points, boxes)
    points[:, 1] -= (points[:, 1] - boxes[:, 1] / 2).min()
    placed = {
        node.id: node._replace(x=float(x), y=float(y))
        for node, (x, y) in zip(nodes, points, strict=True)
    }
    return placed, float((points[:, 1] + boxes[:, 1] / 2).max()) + 12
