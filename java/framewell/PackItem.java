package framewell;

import java.util.Objects;

/**
 * A frame or bytes, and their record. Packing writes the record, and unpacking writes the other. In
 * GPU memory, a record starts at a multiple of 16 bytes.
 */
public final class PackItem {
  /** Either this or the next is null. */
  final Frame frame;
  final Bytes bytes;
  final Bytes record;
  final Frame previous;

  private PackItem(Frame frame, Bytes bytes, Bytes record, Frame previous) {
    this.frame = frame;
    this.bytes = bytes;
    this.record = Objects.requireNonNull(record);
    this.previous = previous;
  }

  /** To pack, the record needs the room of {@link PackOptions#bound(FrameInfo)}. */
  public static PackItem of(Frame frame, Bytes record) {
    return new PackItem(Objects.requireNonNull(frame), null, record, null);
  }

  /**
   * To pack, the record needs the room of {@link PackOptions#bound(long)}. A frame unpacks into
   * bytes as its planes, with no padding.
   */
  public static PackItem of(Bytes bytes, Bytes record) {
    return new PackItem(null, Objects.requireNonNull(bytes), record, null);
  }

  /**
   * Predicted from a frame of the same format and size, which unpacking needs too. There it may be
   * an earlier item's output.
   */
  public PackItem after(Frame previous) {
    return new PackItem(frame, bytes, record, Objects.requireNonNull(previous));
  }
}
