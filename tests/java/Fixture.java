package framewell;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Random;

/** tests/package/test_java.py names the device, and puts the models in the working folder. */
final class Fixture {
  static final String DEVICE = System.getProperty("device");
  static final FrameInfo SMALL = FrameInfo.of(PixelFormat.I420, 64, 48);

  private Fixture() {}

  static Framewell open() {
    return Framewell.open(Map.of("device", DEVICE));
  }

  static byte[] noise(long size, long seed) {
    byte[] bytes = new byte[(int) size];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }

  /** A slope with a little noise, so that it shrinks. */
  static Frame picture(FrameInfo info, long seed) {
    byte[] pixels = noise(info.bytes(), seed);
    for (int i = 0; i < pixels.length; i++) pixels[i] = (byte) (i % 64 + (pixels[i] & 3));
    return new Frame(info, Bytes.of(pixels));
  }

  static byte[] solid(int red, int green, int blue) {
    ByteBuffer pixels = ByteBuffer.allocate(32 * 32 * 3);
    while (pixels.hasRemaining()) pixels.put((byte) red).put((byte) green).put((byte) blue);
    return pixels.array();
  }

  static FramewellException assertRefused(ErrorCode code, String words, Runnable action) {
    FramewellException failure = assertThrows(FramewellException.class, action::run);
    assertEquals(failure.getMessage(), code, failure.code());
    assertTrue(failure.getMessage(), failure.getMessage().contains(words));
    return failure;
  }

  /** Returns once an object that was unreachable has been collected. */
  static void collectGarbage() {
    var canary = new WeakReference<>(new Object());
    while (canary.get() != null) System.gc();
  }
}
