package framewell;

import java.util.List;

/**
 * A picture in the caller's memory. It is only a view, so there is nothing to close. One that
 * reaches past its bytes is refused with {@link ErrorCode#TOO_SHORT} before any is read.
 *
 * @param planes empty where they follow one another with no padding
 */
public record Frame(FrameInfo info, Bytes pixels, List<Plane> planes) {
  /**
   * Where a plane lies.
   *
   * @param offset bytes to its top row; after the first plane, 0 follows the one before
   * @param pitch bytes from one row to the next, of either sign; 0 means no padding
   */
  public record Plane(long offset, long pitch) {}

  /** Takes up to three planes. Any that are left off follow the last, with a pitch to match. */
  public Frame {
    planes = List.copyOf(planes);
    if (planes.size() > 3) {
      throw FramewellException.invalid("a frame has up to 3 planes, and not " + planes.size());
    }
    if (planes.isEmpty() && pixels.size() < info.bytes()) {
      throw new FramewellException(ErrorCode.TOO_SHORT,
          "a " + info.width() + "x" + info.height() + " " + info.format() + " frame needs "
              + info.bytes() + " bytes, and has " + pixels.size());
    }
  }

  /** With no padding. */
  public Frame(FrameInfo info, Bytes pixels) {
    this(info, pixels, List.of());
  }

  /** With no padding, and the defaults of {@link FrameInfo#of}. */
  public static Frame of(PixelFormat format, int width, int height, Bytes pixels) {
    return new Frame(FrameInfo.of(format, width, height), pixels);
  }

  /** The bytes that a call may touch. */
  Bytes used() {
    return planes.isEmpty() ? pixels.slice(0, info.bytes()) : pixels;
  }

  Structs.FrameInfo toStruct() {
    Structs.FrameInfo struct = info.toStruct();
    for (int i = 0; i < planes.size(); i++) {
      struct.offsets[i] = planes.get(i).offset();
      struct.pitches[i] = planes.get(i).pitch();
    }
    pixels.locate(struct.location);
    return struct;
  }
}
