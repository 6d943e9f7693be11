"""Pictures that the tests draw for themselves."""

import numpy as np
from PIL import Image, ImageDraw


def scene(seed, size=(192, 144)):
    """Overlapping shapes on shaded ground. Each seed has its own colours and grain."""
    rng = np.random.default_rng(seed)
    ground = rng.integers(0, 256, (rng.integers(2, 6), rng.integers(2, 6), 3), np.uint8)
    image = Image.fromarray(ground).resize(size, Image.Resampling.BICUBIC)
    draw = ImageDraw.Draw(image)
    palette = rng.integers(0, 256, (rng.integers(3, 7), 3))
    reach = min(size) * rng.uniform(0.08, 0.25)
    for _ in range(rng.integers(25, 70)):
        centre = rng.uniform(0, 1, 2) * size
        colour = tuple((rng.choice(palette) + rng.normal(0, 25, 3)).clip(0, 255).astype(int))
        corners = centre + rng.normal(0, reach * rng.uniform(0.3, 1), (rng.integers(3, 6), 2))
        draw.polygon(corners.ravel().tolist(), colour)
    return noisy(image, rng.uniform(1, 5), seed)


def noisy(image, sigma, seed=0):
    values = np.asarray(image, float)
    noise = np.random.default_rng(seed).normal(0, sigma, values.shape[:2])
    values = values + (noise[..., None] if values.ndim == 3 else noise)
    return Image.fromarray(values.round().clip(0, 255).astype(np.uint8))


def silhouette(seed, side=200):
    """A lobed white shape on black, with room around it."""
    rng = np.random.default_rng(seed)
    angles = np.linspace(0, 2 * np.pi, 360)
    lobes = rng.choice(np.arange(2, 9), 3, replace=False)
    radius = 1 + sum(rng.uniform(0.1, 0.3) * np.cos(n * angles + rng.uniform(0, 7)) for n in lobes)
    outline = np.column_stack([np.cos(angles), rng.uniform(0.4, 0.8) * np.sin(angles)])
    outline *= radius[:, None] / radius.max() * 0.4 * side
    image = Image.new("L", (side, side))
    ImageDraw.Draw(image).polygon((outline + side / 2).ravel().tolist(), 255)
    return image


def save_all(folder, images, suffix=".png"):
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{number:03}{suffix}" for number in range(len(images))]
    for image, path in zip(images, paths, strict=True):
        image.save(path)
    return paths


def indices(groups):
    """The groups of in-memory images, as sorted lists of their positions."""
    return sorted(sorted(member.index for member in group) for group in groups)
