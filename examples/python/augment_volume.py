"""Draws random patches of a volume and of its labels, as a training set would."""

import numpy as np

import framewell as fw

# A ball with a core, in slices that are 3 mm apart and have pixels of 1 mm.
z, y, x = np.ogrid[-48:48:3, -48:48, -48:48]
radius = np.sqrt(z**2 + y**2 + x**2)
volume = np.exp(-radius / 20).astype(np.float32)
labels = (radius < 24).astype(np.uint8) + (radius < 10)

# It pickles, so a Dataset can hold it. With tensors on a GPU, it runs there.
augment = fw.Augmentation(
    [
        fw.Random(fw.Flip(2), probability=0.5),
        fw.Random(fw.Rotate(-15), fw.Rotate(15)),
        fw.Random(fw.Scale(0.8), fw.Scale(1.25)),
        fw.Patch((24, 64, 64)),
        fw.Random(fw.Elastic(sigma=9, alpha=200), probability=0.7),
    ],
    spacing=(3, 1, 1),
    interpolation="cubic",
    seed=1,
)

for _ in range(4):
    patch, its_labels = augment(volume, labels)
    print(f"{patch.shape}, mean {patch.mean():.4f}, labels {np.unique(its_labels).tolist()}")
