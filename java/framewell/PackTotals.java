package framewell;

/**
 * What a writer or a reader has done so far. Its times are as in {@link PackResult}.
 *
 * @param packedBytes for a writer, the size of its file
 * @param onGpu whether the codec ran there for any record
 */
public record PackTotals(long records, long packedBytes, long unpackedBytes, boolean onGpu,
    double codecMs, double transferMs, double diskMs) {
  static PackTotals of(Json totals) {
    return new PackTotals(totals.get("records").int64(), totals.get("packed_bytes").int64(),
        totals.get("unpacked_bytes").int64(), totals.get("on_gpu").bool(),
        totals.get("codec_ms").float64(), totals.get("transfer_ms").float64(),
        totals.get("disk_ms").float64());
  }
}
