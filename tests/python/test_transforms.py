import pickle

import numpy as np
import pytest
from scipy import ndimage

import framewell as fw
from scripts import output_of, run_script

VOLUME = np.random.default_rng(2).random((6, 9, 9), np.float32)
LABELS = np.where(VOLUME > 0.5, 10, 0)


def augmentation(**options):
    turn = fw.Random(fw.Rotate(-30), fw.Rotate(30))
    return fw.Augmentation(
        [turn, fw.Random(fw.Flip(0), probability=0.5), fw.Elastic(2, 5)], **options
    )


def test_each_step_does_what_numpy_does(runtime):
    warper = fw.Warper(runtime)
    shift = np.zeros((3, *VOLUME.shape), np.float32)
    shift[2] = 1
    for step, expected in [
        (fw.Flip(1), VOLUME[:, ::-1]),
        (fw.Rotate(90), np.rot90(VOLUME, axes=(1, 2))),
        (fw.Scale([1, 0.5, 1]), VOLUME[:, (2 * np.arange(9) - 4) % 9]),
        (fw.Translate([0, 0, 2]), np.roll(VOLUME, 2, 2)),
        (
            fw.Shear(1, axis=2, by=1),
            np.stack([np.roll(VOLUME[:, y], y - 4, 1) for y in range(9)], 1),
        ),
        (fw.Matrix(np.eye(4)[[0, 2, 1]]), VOLUME.transpose(0, 2, 1)),
        (fw.Displace(shift), np.roll(VOLUME, -1, 2)),
        (fw.Undistort(fw.Lens.from_opencv([[9, 0, 4], [0, 9, 4], [0, 0, 1]], [[0] * 5])), VOLUME),
        (fw.Patch((2, 3, 4), (1, 2, 3)), VOLUME[1:3, 2:5, 3:7]),
        (fw.Resize((6, 3, 3)), VOLUME[:, 1::3, 1::3]),
    ]:
        warped = warper.warp(fw.Transform([step]), VOLUME, border="grid-wrap")
        np.testing.assert_allclose(warped, expected, atol=1e-4, err_msg=str(step))


def test_an_elastic_step_and_its_coordinates_agree_with_scipy(runtime):
    warper, transform = fw.Warper(runtime), fw.Transform([fw.Elastic(2, 5, seed=7)])
    blurred = ndimage.gaussian_filter(fw.elastic_noise(7, VOLUME.shape), (0, 2, 2, 2))
    points = np.indices(VOLUME.shape) + 5 * blurred
    np.testing.assert_allclose(warper.coordinates(transform, VOLUME.shape), points, atol=1e-4)
    warped = warper.warp(transform, VOLUME, interpolation="cubic", border="mirror")
    expected = ndimage.map_coordinates(VOLUME, points, order=3, mode="mirror")
    np.testing.assert_allclose(warped, expected, atol=1e-4)


def test_batches_channels_and_outputs(runtime):
    warper = fw.Warper(runtime)
    batch = np.stack([VOLUME, VOLUME]) * 100
    cuts = [fw.Transform([fw.Patch((2, 3), (row, 0))]) for row in (0, 4)]
    cut = warper.warp_batch(cuts, batch, channels="last", dtype=np.uint8)
    assert np.array_equal(cut, np.stack([batch[0, :2, :3], batch[1, 4:, :3]]).round())
    out = np.zeros((2, 6, 2, 6), np.float32)[..., ::2]
    assert warper.warp_batch(cuts[0], batch, channels="first", out=out) is out
    assert np.array_equal(out, batch[..., :2, :3])
    with pytest.raises(ValueError, match="shape"):
        warper.warp(cuts[0], VOLUME[0], out=out)
    with pytest.raises(TypeError, match="expected a step"):
        warper.warp(fw.Transform([90]), VOLUME)


def test_a_transform_pickles_and_needs_no_runtime():
    transform = fw.Transform([fw.Matrix(np.eye(3)[:2]), fw.Flip(0)], spacing=(1, 2))
    assert pickle.loads(pickle.dumps(transform)) == transform
    large = np.arange(1 << 22, dtype=np.int32).reshape(2048, 2048)
    assert np.array_equal(transform(large, interpolation="nearest"), large[::-1])


def test_an_image_and_its_labels_share_a_draw():
    augment = augmentation(seed=1, channels="first", interpolation="cubic", fill=-1)
    image, labels = augment(VOLUME[None], LABELS, item=3)
    transform = augment.draw(3).transform
    assert np.array_equal(image[0], transform(VOLUME, interpolation="cubic", fill=-1))
    assert np.array_equal(labels, transform(np.uint8(LABELS), interpolation="vote"))
    assert (labels.dtype, set(labels.flat)) == (np.int64, {0, 10})
    assert np.array_equal(augment(VOLUME[None], LABELS[None] > 0, item=3)[1][0], labels > 0)
    with pytest.raises(ValueError, match="do not fit"):
        augment(VOLUME[None], LABELS[1:])
    with pytest.raises(ValueError, match="32 bits"):
        augment(VOLUME[None], LABELS << 40)


def test_draws_differ_but_a_seed_repeats_them():
    first, second = augmentation(seed=5), augmentation(seed=5)
    draws = [first.draw() for _ in range(20)]
    assert draws == [second.draw() for _ in range(20)] == [first.draw(n) for n in range(20)]
    assert len(set(draws)) == 20
    assert {draw.fired for draw in draws} == {(True, True, True), (True, False, True)}
    assert pickle.loads(pickle.dumps(first)).draw() == first.draw() == first.draw(20)
    assert augmentation().draw() != augmentation().draw()
    with pytest.raises(ValueError, match="probability"):
        fw.Augmentation([fw.Random(fw.Flip(0), probability=2)])


def test_workers_draw_differently_under_fork_and_spawn():
    script = """
        import multiprocessing, numpy as np, framewell as fw

        def work(augment):
            image = np.arange(81, dtype=np.float32).reshape(9, 9)
            return augment(image).tobytes(), augment(image, item=1).tobytes()

        if __name__ == "__main__":
            augment = fw.Augmentation([fw.Random(fw.Rotate(-30), fw.Rotate(30))], seed=1)
            results = [work(augment)]
            for method, workers in [("fork", 2), ("spawn", 1)]:
                with multiprocessing.get_context(method).Pool(workers) as pool:
                    results += pool.map(work, [augment] * 4, chunksize=1)
            print(*(len(set(column)) for column in zip(*results)))
    """
    assert output_of(run_script(script)).split() == ["9", "1"]


def test_a_transform_keeps_its_own_steps():
    flip = fw.Transform(fw.Flip(axis) for axis in [0])
    assert all(np.array_equal(flip(VOLUME), VOLUME[::-1]) for _ in range(2))
    assert {flip} == {fw.Transform([fw.Flip(0)])}


def test_a_type_beside_an_output_is_not_ignored():
    with pytest.raises(TypeError, match="either"):
        fw.Transform()(VOLUME, out=VOLUME.copy(), dtype=np.uint8)
