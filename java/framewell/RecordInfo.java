package framewell;

import java.util.Optional;

/**
 * What a record says of itself.
 *
 * @param predicted whether it needs the frame before it
 * @param frame empty for bytes
 */
public record RecordInfo(Codec codec, boolean checksum, boolean predicted, long packedBytes,
    long unpackedBytes, Optional<FrameInfo> frame) {
  static RecordInfo of(Structs.RecordInfo info, Structs.FrameInfo frame) {
    return new RecordInfo(Codec.values()[info.codec], info.checksum != 0, info.predicted != 0,
        info.packed_bytes, info.unpacked_bytes,
        info.is_frame != 0 ? Optional.of(FrameInfo.of(frame)) : Optional.empty());
  }

  FrameInfo requireFrame() {
    return frame.orElseThrow(
        () -> FramewellException.invalid("the record holds bytes, and no frame"));
  }
}
