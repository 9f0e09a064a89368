package framewell;

import java.util.Objects;

/**
 * All of a frame but its pixels. Start from {@link #of}.
 *
 * @param width as stored, before rotation
 * @param matrix for YUV formats only, as is the range
 * @param rotation degrees clockwise that a viewer turns it: 0, 90, 180 or 270
 * @param mirrored whether a viewer flips it left to right, before turning it
 * @param bits of samples that lie at the bottom of 16-bit words, or 0 for what the format says
 * @param index its place in its source, which records keep
 * @param time in seconds, which records keep
 */
public record FrameInfo(PixelFormat format, int width, int height, Matrix matrix, boolean fullRange,
    int rotation, boolean mirrored, int bits, long index, double time) {
  /** How YUV becomes RGB. */
  public enum Matrix { BT601, BT709, BT2020 }

  /** Refuses a side below 1. */
  public FrameInfo {
    Objects.requireNonNull(format);
    Objects.requireNonNull(matrix);
    if (width < 1 || height < 1) {
      throw FramewellException.invalid("a frame cannot be " + width + "x" + height);
    }
  }

  /** Upright, and in BT.601 with limited range. */
  public static FrameInfo of(PixelFormat format, int width, int height) {
    return new FrameInfo(format, width, height, Matrix.BT601, false, 0, false, 0, 0, 0);
  }

  public FrameInfo withColor(Matrix matrix, boolean fullRange) {
    return new FrameInfo(
        format, width, height, matrix, fullRange, rotation, mirrored, bits, index, time);
  }

  public FrameInfo withOrientation(int rotation, boolean mirrored) {
    return new FrameInfo(
        format, width, height, matrix, fullRange, rotation, mirrored, bits, index, time);
  }

  public FrameInfo withBits(int bits) {
    return new FrameInfo(
        format, width, height, matrix, fullRange, rotation, mirrored, bits, index, time);
  }

  public FrameInfo withPosition(long index, double time) {
    return new FrameInfo(
        format, width, height, matrix, fullRange, rotation, mirrored, bits, index, time);
  }

  /** The size of its planes, one after another with no padding. */
  public long bytes() {
    try (var call = new Call()) {
      long[] bytes = {0};
      call.check(call.api.fw_frame_bytes(toStruct(), bytes, call.error));
      return bytes[0];
    }
  }

  static FrameInfo of(Structs.FrameInfo info) {
    return new FrameInfo(PixelFormat.values()[info.format], info.width, info.height,
        Matrix.values()[info.matrix], info.full_range != 0, info.rotation, info.mirrored != 0,
        info.bits, info.index, info.time);
  }

  Structs.FrameInfo toStruct() {
    var info = new Structs.FrameInfo();
    info.format = format.ordinal();
    info.width = width;
    info.height = height;
    info.matrix = matrix.ordinal();
    info.full_range = fullRange ? 1 : 0;
    info.rotation = rotation;
    info.mirrored = mirrored ? 1 : 0;
    info.bits = bits;
    info.index = index;
    info.time = time;
    return info;
  }
}
