package framewell;

import java.util.List;
import java.util.Map;

/** Writes a packed file. A record is in the file when its call returns. */
public final class PackWriter extends Handle {
  /**
   * Start from {@link #DEFAULT}.
   *
   * @param keyInterval every Nth frame stands alone, and the others are predicted
   * @param frameRate 0 where unknown
   * @param tags yours to choose; "source" says where the contents came from
   */
  public record Options(
      PackOptions pack, int keyInterval, double frameRate, Map<String, String> tags) {
    /** Every frame stands alone. */
    public static final Options DEFAULT = new Options(PackOptions.DEFAULT, 1, 0, Map.of());

    /** Copies the tags. */
    public Options {
      tags = Map.copyOf(tags);
    }

    public Options withPack(PackOptions pack) {
      return new Options(pack, keyInterval, frameRate, tags);
    }

    public Options withKeyInterval(int keyInterval) {
      return new Options(pack, keyInterval, frameRate, tags);
    }

    public Options withFrameRate(double frameRate) {
      return new Options(pack, keyInterval, frameRate, tags);
    }

    public Options withTags(Map<String, String> tags) {
      return new Options(pack, keyInterval, frameRate, tags);
    }

    Structs.PackWriterOptions toStruct() {
      Structs.PackOptions packing = pack.toStruct();
      var options = new Structs.PackWriterOptions();
      options.codec = packing.codec;
      options.no_checksum = packing.no_checksum;
      options.chunk_bytes = packing.chunk_bytes;
      options.key_interval = keyInterval;
      options.frame_rate = frameRate;
      return options;
    }
  }

  private final Framewell runtime;

  PackWriter(Framewell runtime, long id) {
    super(runtime, id);
    this.runtime = runtime;
  }

  /** A frame whose index and time are 0 counts on from the one before. */
  public void write(Frame frame) {
    write(List.of(frame));
  }

  /** As one batch, which a GPU needs to be fast. */
  public void write(List<Frame> frames) {
    try (var call = new Call()) {
      long[] ids = frames.stream().mapToLong(frame -> call.borrow(runtime, frame)).toArray();
      call.check(call.api.fw_pack_writer_add_frames(call.use(this), ids, ids.length, call.error));
    }
  }

  /** Any bytes, as one record. */
  public void write(Bytes bytes) {
    try (var call = new Call()) {
      Bytes placed = call.input(bytes);
      call.check(call.api.fw_pack_writer_add_bytes(call.use(this),
          placed.locate(new Structs.Location()), placed.address(), placed.size(), call.error));
    }
  }

  /** What it has done so far. */
  public PackTotals totals() {
    try (var call = new Call()) {
      return PackTotals.of(call.json(call.api::fw_pack_writer_totals, call.use(this)));
    }
  }

  /**
   * Adds the index, waits for the disk, and throws any failure. Closing the runtime does the first
   * two, but cannot report a failure.
   */
  @Override
  public synchronized void close() {
    try (var call = new Call()) {
      if (isOpen()) call.check(call.api.fw_pack_writer_finish(call.use(this), call.error));
    } finally {
      super.close();
    }
  }
}
