from pathlib import Path

import numpy as np
import pytest

import framewell as fw
import media

RAMP = np.arange(48 * 64 * 3).reshape(48, 64, 3).astype(np.uint8)
TEXT = b"many cameras " * 1000


def test_frames_and_bytes_come_back_exactly(runtime):
    packer = fw.Packer(runtime)
    record = packer.pack(RAMP, time=1.5, index=7)
    info = packer.describe(record)
    assert (info.codec, info.time, info.index, info.frame.width) == ("frame", 1.5, 7, 64)
    assert len(record) == info.packed_bytes < RAMP.nbytes < fw.packed_bound(RAMP)
    assert np.array_equal(runtime.to_rgb(packer.unpack(record)), RAMP)

    predicted = packer.pack(RAMP + 1, previous=RAMP)
    assert packer.describe(predicted).predicted
    assert np.array_equal(runtime.to_rgb(packer.unpack(predicted, previous=RAMP)), RAMP + 1)

    for data in [b"", TEXT, bytearray(TEXT), np.frombuffer(TEXT, np.int32)]:
        for codec in ["lz4", "zstd"]:
            assert packer.unpack(packer.pack(data, codec=codec)) == bytes(data)


def test_a_batch_goes_into_the_callers_arrays(runtime):
    packer = fw.Packer(runtime)
    records = [bytearray(fw.packed_bound(RAMP)), np.empty(fw.packed_bound(len(TEXT)), np.uint8)]
    job = packer.pack_into(map(fw.PackItem, [RAMP, TEXT], records))
    sizes = [item.bytes for item in job.wait().items]
    assert job.done()
    assert sizes == [packer.describe(record).packed_bytes for record in records]

    damaged = records[0].copy()
    damaged[sizes[0] // 2] ^= 1
    outputs = [np.empty_like(RAMP), bytearray(len(TEXT)), np.empty_like(RAMP)]
    outcomes = packer.unpack_into(map(fw.UnpackItem, [*records, damaged], outputs)).wait().items
    assert (outputs[0].tobytes(), outputs[1]) == (RAMP.tobytes(), TEXT)
    assert [type(item.error) for item in outcomes] == [type(None)] * 2 + [fw.DamagedDataError]
    with pytest.raises(ValueError, match="writable"):
        packer.pack_into([fw.PackItem(TEXT, bytes(records[1]))])
    with pytest.raises(ValueError, match="contiguous"):
        packer.unpack_into([fw.UnpackItem(records[0], outputs[0][::-1])])


def test_a_packed_file_is_a_sequence(runtime, video):
    packer = fw.Packer(runtime)
    pictures = list(runtime.open(video))
    with fw.PackWriter(packer, "a.fwp", key_interval=4, frame_rate=10, tags={"é": "ü"}) as writer:
        writer.write_all(pictures[:-1])
        writer.write(pictures[-1].frame)
        writer.write(TEXT)
        writer.write_record(packer.pack(b"last"))
    assert (writer.totals().records, fw.is_packed_file("a.fwp")) == (14, True)

    with fw.PackReader(packer, "a.fwp") as reader:
        *frames, text, last = reader
        assert (text, last, reader[-2], reader.metadata.tags) == (TEXT, b"last", TEXT, {"é": "ü"})
        assert [frame.time for frame in frames] == pytest.approx([p.time for p in pictures])
        assert np.array_equal(runtime.to_rgb(reader[6].frame), runtime.to_rgb(pictures[6].frame))
        assert set(reader.read_bytes(6)) == {22, 128}
        with pytest.raises(IndexError):
            reader[14]


def test_frames_before_a_sources_error_are_written(cpu):
    def pictures():
        yield from cpu.open(media.write_video(Path("long.y4m"), 21))
        raise OSError("the camera broke")

    packer = fw.Packer(cpu)
    with pytest.raises(OSError, match="broke"), fw.PackWriter(packer, "a.fwp") as writer:
        writer.write_all(pictures())
    assert [picture.index for picture in fw.PackReader(packer, "a.fwp")] == list(range(21))


def test_a_file_that_is_cut_off_gives_its_records_and_then_an_error(cpu):
    packer = fw.Packer(cpu)
    with fw.PackWriter(packer, "whole.fwp") as writer:
        writer.write(b"first")
        first = writer.totals().packed_bytes
        writer.write(TEXT)
    Path("cut.fwp").write_bytes(Path("whole.fwp").read_bytes()[: first + 20])
    records = iter(fw.PackReader(packer, "cut.fwp"))
    assert next(records) == b"first"
    with pytest.raises(fw.DamagedDataError):
        next(records)
