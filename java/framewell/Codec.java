package framewell;

/** A lossless codec. The stock lz4 and zstd commands read those two's records. */
public enum Codec {
  /** FRAME for frames, and LZ4 for bytes. */
  DEFAULT,
  /** For pictures alone. */
  FRAME,
  LZ4,
  ZSTD
}
