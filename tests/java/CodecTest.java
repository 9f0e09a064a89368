package framewell;

import static framewell.Fixture.assertRefused;
import static framewell.Fixture.noise;
import static framewell.Fixture.open;
import static framewell.Fixture.picture;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.junit.After;
import org.junit.Test;

public class CodecTest {
  private static final FrameInfo SMALL = Fixture.SMALL;
  private static final int ROOM = (int) PackOptions.DEFAULT.bound(SMALL);

  private final Framewell framewell = open();
  private final Packer packer = framewell.packer();

  @After
  public void close() {
    framewell.close();
  }

  @Test
  public void everyFormatComesBackAtItsSize() {
    for (PixelFormat format : PixelFormat.values()) {
      int odd = format.name().startsWith("BAYER") ? 0 : 1;
      FrameInfo info = FrameInfo.of(format, 32 + odd, 16 + odd);
      byte[] pixels = noise(info.bytes(), 1);
      byte[] record = packer.pack(new Frame(info, Bytes.of(pixels)));
      assertArrayEquals(format.name(), pixels, packer.unpack(Bytes.of(record)));
    }
  }

  @Test
  public void aRecordKeepsItsFramesDescription() {
    FrameInfo info = FrameInfo.of(PixelFormat.I420_10, 64, 48)
                         .withColor(FrameInfo.Matrix.BT2020, true)
                         .withOrientation(90, true)
                         .withBits(12)
                         .withPosition(1L << 40, 2.5);
    Bytes record = Bytes.of(packer.pack(picture(info, 1), PackOptions.DEFAULT.withChecksum(false)));
    assertEquals(
        new RecordInfo(Codec.FRAME, false, false, record.size(), info.bytes(), Optional.of(info)),
        packer.describe(record));
    assertEquals(info, packer.unpackFrame(record).info());
  }

  @Test
  public void bytesComeBackFromEachCodec() {
    for (Codec codec : List.of(Codec.LZ4, Codec.ZSTD)) {
      for (int size : new int[] {0, 1, 33, 100_000}) {
        byte[] bytes = noise(size, size);
        Bytes record = Bytes.of(packer.pack(Bytes.of(bytes), PackOptions.DEFAULT.withCodec(codec)));
        assertEquals(codec, packer.describe(record).codec());
        assertArrayEquals(bytes, packer.unpack(record));
        assertRefused(ErrorCode.INVALID_ARGUMENT, "no frame", () -> packer.unpackFrame(record));
      }
    }
  }

  @Test
  public void buffersAreUsedFromPositionToLimit() {
    byte[] bytes = noise(100, 1);
    for (ByteBuffer buffer :
        List.of(ByteBuffer.allocateDirect(300), ByteBuffer.allocate(310).slice(10, 300))) {
      buffer.put(7, bytes).position(7).limit(107);
      Bytes record = Bytes.of(packer.pack(Bytes.of(buffer.asReadOnlyBuffer())));
      assertArrayEquals(bytes, packer.unpack(record));

      buffer.limit(290).position(150);
      packer.unpack(List.of(PackItem.of(Bytes.of(buffer), record)));
      assertEquals(List.of(150, 290), List.of(buffer.position(), buffer.limit()));
      assertEquals(ByteBuffer.allocate(300).put(7, bytes).put(150, bytes), buffer.clear());

      Bytes readOnly = Bytes.of(buffer.asReadOnlyBuffer());
      assertRefused(ErrorCode.INVALID_ARGUMENT, "read-only",
          () -> packer.unpack(List.of(PackItem.of(readOnly, record))));
      assertRefused(ErrorCode.TOO_SHORT, "100 are needed",
          () -> packer.unpack(List.of(PackItem.of(Bytes.of(buffer.limit(99)), record))));
    }
  }

  @Test
  public void aFrameThatReachesPastItsBytesIsRefused() {
    Bytes hundred = Bytes.of(ByteBuffer.allocateDirect(200).limit(100));
    assertRefused(
        ErrorCode.TOO_SHORT, "needs 4608 bytes, and has 100", () -> new Frame(SMALL, hundred));
    FrameInfo gray = FrameInfo.of(PixelFormat.GRAY8, 10, 10);
    assertRefused(ErrorCode.TOO_SHORT, "109 are needed",
        () -> packer.pack(new Frame(gray, hundred, List.of(new Frame.Plane(0, 11)))));
    assertRefused(ErrorCode.INVALID_ARGUMENT, "byte -90",
        () -> packer.pack(new Frame(gray, hundred, List.of(new Frame.Plane(0, -10)))));
  }

  @Test
  public void paddingIsNeitherPackedNorWritten() {
    FrameInfo gray = FrameInfo.of(PixelFormat.GRAY8, 2, 2);
    Frame bottomUp =
        new Frame(gray, Bytes.of(new byte[] {3, 4, 9, 1, 2}), List.of(new Frame.Plane(3, -3)));
    byte[] padded = {7, 7, 7, 7, 7, 7, 7};
    Frame output = new Frame(gray, Bytes.of(padded), List.of(new Frame.Plane(0, 4)));
    packer.unpack(List.of(PackItem.of(output, Bytes.of(packer.pack(bottomUp)))));
    assertArrayEquals(new byte[] {1, 2, 7, 7, 3, 4, 7}, padded);
  }

  @Test
  public void aFrameIsPredictedFromAnEarlierOutputOfItsBatch() {
    Frame still = new Frame(SMALL, Bytes.of(noise(SMALL.bytes(), 1)));
    Bytes first = Bytes.of(new byte[ROOM]);
    Bytes second = Bytes.of(ByteBuffer.allocateDirect(ROOM));
    PackResult packed =
        packer.pack(List.of(PackItem.of(still, first), PackItem.of(still, second).after(still)),
            PackOptions.DEFAULT);
    assertTrue(packed.toString(), packed.written().get(1) < packed.written().get(0) / 4);
    assertEquals(Fixture.DEVICE.equals("cuda"), packed.onGpu());
    assertTrue(packed.codecMs() > 0);

    Bytes both = Bytes.of(new byte[(int) (2 * SMALL.bytes())]);
    Bytes later = both.slice(SMALL.bytes(), SMALL.bytes());
    packer.unpack(List.of(PackItem.of(new Frame(SMALL, both), first),
        PackItem.of(later, second).after(new Frame(SMALL, both))));
    assertArrayEquals(still.pixels().toArray(), later.toArray());
  }

  @Test
  public void aDamagedRecordDoesNotStopTheOthers() {
    Frame frame = picture(SMALL, 1);
    byte[] good = packer.pack(frame);
    byte[] bad = good.clone();
    bad[bad.length / 2] ^= 1;
    byte[] output = new byte[(int) SMALL.bytes()];
    List<PackItem> items = List.of(PackItem.of(Bytes.of(output.clone()), Bytes.of(bad)),
        PackItem.of(Bytes.of(output), Bytes.of(good)));
    assertEquals(List.of(0),
        assertRefused(ErrorCode.DAMAGED_DATA, "item 0", () -> packer.unpack(items)).failedItems());
    assertArrayEquals(frame.pixels().toArray(), output);
  }

  @Test
  public void aBatchMayBeEmptyButNotMixed() {
    assertEquals(List.of(), packer.pack(List.of(), PackOptions.DEFAULT).written());
    Frame frame = picture(SMALL, 1);
    List<PackItem> mixed = List.of(PackItem.of(frame, Bytes.of(new byte[ROOM])),
        PackItem.of(frame, Bytes.onGpu(0, 4096, ROOM, 0)));
    assertRefused(ErrorCode.INVALID_ARGUMENT, "outputs must all be",
        () -> packer.pack(mixed, PackOptions.DEFAULT));
  }

  @Test
  public void sizesAndOffsetsPassFourGibibytes() {
    long size = 5L << 30;
    assertEquals(size, PackOptions.DEFAULT.bound(size), size / 100.0);
    // Only the pages that are touched take memory.
    try (var memory = new Memory(size)) {
      Bytes all = Bytes.atAddress(Pointer.nativeValue(memory), size);
      Frame frame = picture(SMALL, 1);
      Bytes far = all.slice(size - ROOM, ROOM);
      packer.pack(List.of(PackItem.of(frame, all.slice(0, ROOM)), PackItem.of(frame, far)),
          PackOptions.DEFAULT);
      assertArrayEquals(frame.pixels().toArray(), packer.unpack(far));
      assertRefused(ErrorCode.LIMIT_EXCEEDED, "5368709120 bytes", all::toArray);
    }
  }
}
