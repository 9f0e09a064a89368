package framewell;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.LongStream;

/**
 * Reads a packed file's records by position, from 0, and fastest in order. A damaged record fails
 * with {@link ErrorCode#DAMAGED_DATA}, as do the frames predicted from it. The others can be read.
 */
public final class PackReader extends Handle {
  /**
   * What a file holds.
   *
   * @param records how many are whole
   * @param frames how many of those are frames
   * @param damage present if the file is cut off, or its tags or its index are damaged
   */
  public record Contents(long records, long frames, OptionalDouble frameRate,
      Optional<String> source, Map<String, String> tags, Optional<String> damage) {}

  PackReader(Framewell runtime, long id) {
    super(runtime, id);
  }

  /** What the file holds. */
  public Contents contents() {
    try (var call = new Call()) {
      Json file = call.json(call.api::fw_pack_reader_info, call.use(this));
      return new Contents(file.get("records").int64(), file.get("frames").int64(),
          file.get("frame_rate").optionalFloat64(), file.get("source").optionalText(),
          file.get("tags").map(key -> key, Json::text), file.get("damage").optionalText());
    }
  }

  /** What it has done so far. */
  public PackTotals totals() {
    try (var call = new Call()) {
      return PackTotals.of(call.json(call.api::fw_pack_reader_info, call.use(this)).get("totals"));
    }
  }

  /** A record's header. */
  public RecordInfo describe(long position) {
    return find(position).orElseThrow(() -> pastTheEnd(position));
  }

  /** A record's bytes, or its frame's planes with no padding. */
  public byte[] read(long position) {
    byte[] contents = new byte[Bytes.arrayLength(describe(position).unpackedBytes())];
    read(position, Bytes.of(contents));
    return contents;
  }

  /** The same into host memory. It returns how many bytes it wrote. */
  public long read(long position, Bytes output) {
    output.checkOnHost();
    try (var call = new Call()) {
      Bytes room = call.output(output);
      long[] written = {0};
      int status = call.api.fw_pack_reader_bytes(
          call.use(this), position, room.address(), room.size(), written, call.error);
      if (call.check(status) == Api.END) throw pastTheEnd(position);
      call.written(output.slice(0, written[0]));
      return written[0];
    }
  }

  /** A record's frame, in a new array. */
  public Frame frame(long position) {
    return new Frame(describe(position).requireFrame(), Bytes.of(read(position)));
  }

  /** Every frame in turn. A file that is cut off gives its whole frames, and then the exception. */
  public Iterable<Frame> frames() {
    return ()
               -> LongStream
                      .iterate(0, position -> find(position).isPresent(), position -> position + 1)
                      .filter(position -> describe(position).frame().isPresent())
                      .mapToObj(this::frame)
                      .iterator();
  }

  private Optional<RecordInfo> find(long position) {
    try (var call = new Call()) {
      var info = new Structs.RecordInfo();
      var frame = new Structs.FrameInfo();
      int status =
          call.api.fw_pack_reader_describe(call.use(this), position, info, frame, call.error);
      return call.check(status) == Api.END ? Optional.empty()
                                           : Optional.of(RecordInfo.of(info, frame));
    }
  }

  private static FramewellException pastTheEnd(long position) {
    return FramewellException.invalid("the file has no record " + position);
  }
}
