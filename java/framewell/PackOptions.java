package framewell;

/**
 * How to pack. Start from {@link #DEFAULT}.
 *
 * @param chunkBytes what LZ4 and Zstandard pack alone: 4 KiB to 4 MiB
 */
public record PackOptions(Codec codec, boolean checksum, long chunkBytes) {
  /** With checksums, and chunks of 64 KiB. */
  public static final PackOptions DEFAULT = new PackOptions(Codec.DEFAULT, true, 64 << 10);

  public PackOptions withCodec(Codec codec) {
    return new PackOptions(codec, checksum, chunkBytes);
  }

  public PackOptions withChecksum(boolean checksum) {
    return new PackOptions(codec, checksum, chunkBytes);
  }

  public PackOptions withChunkBytes(long chunkBytes) {
    return new PackOptions(codec, checksum, chunkBytes);
  }

  /** The room that the record of such a frame needs. */
  public long bound(FrameInfo frame) {
    return bound(frame.toStruct(), 0);
  }

  /** The room that the record of so many bytes needs. */
  public long bound(long bytes) {
    return bound(null, bytes);
  }

  private long bound(Structs.FrameInfo frame, long bytes) {
    try (var call = new Call()) {
      long[] bound = {0};
      call.check(call.api.fw_pack_bound(frame, bytes, toStruct(), bound, call.error));
      return bound[0];
    }
  }

  Structs.PackOptions toStruct() {
    var options = new Structs.PackOptions();
    options.codec = codec.ordinal();
    options.no_checksum = checksum ? 0 : 1;
    options.chunk_bytes = chunkBytes;
    return options;
  }
}
