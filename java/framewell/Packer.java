package framewell;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/**
 * The lossless codec on one device, from and to host memory or that GPU's. Each call waits for its
 * work, and calls from several threads take turns. A GPU needs batches to be fast.
 */
public final class Packer extends Handle {
  final Framewell runtime;

  Packer(Framewell runtime, long id) {
    super(runtime, id);
    this.runtime = runtime;
  }

  /** The frame's record. */
  public byte[] pack(Frame frame) {
    return pack(frame, PackOptions.DEFAULT);
  }

  /** The frame's record. */
  public byte[] pack(Frame frame, PackOptions options) {
    return packOne(options.bound(frame.info()), room -> PackItem.of(frame, room), options);
  }

  /** The record of any bytes. */
  public byte[] pack(Bytes bytes) {
    return pack(bytes, PackOptions.DEFAULT);
  }

  /** The record of any bytes. */
  public byte[] pack(Bytes bytes, PackOptions options) {
    return packOne(options.bound(bytes.size()), room -> PackItem.of(bytes, room), options);
  }

  private byte[] packOne(long bound, Function<Bytes, PackItem> item, PackOptions options) {
    try (var call = new Call()) {
      Bytes room = call.scratch(bound);
      PackResult result = new Batch(call, this, List.of(item.apply(room))).pack(options);
      return room.slice(0, result.written().get(0)).toArray();
    }
  }

  /** Writes each item's record. All are on the host, or all on one GPU and stream. */
  public PackResult pack(List<PackItem> items, PackOptions options) {
    try (var call = new Call()) {
      return new Batch(call, this, items).pack(options);
    }
  }

  /** A record's bytes, or its frame's planes with no padding. */
  public byte[] unpack(Bytes record) {
    byte[] contents = new byte[Bytes.arrayLength(describe(record).unpackedBytes())];
    unpack(List.of(PackItem.of(Bytes.of(contents), record)));
    return contents;
  }

  /** A record's frame, in a new array. */
  public Frame unpackFrame(Bytes record) {
    return new Frame(describe(record).requireFrame(), Bytes.of(unpack(record)));
  }

  /**
   * Writes each item's frame or bytes. A damaged record does not stop the others: the exception
   * comes at the end, with {@link FramewellException#failedItems}.
   */
  public PackResult unpack(List<PackItem> items) {
    return unpack(items, Codec.DEFAULT);
  }

  /** The same. {@link Codec#FRAME} saves reading the headers of records in GPU memory first. */
  public PackResult unpack(List<PackItem> items, Codec codec) {
    try (var call = new Call()) {
      return new Batch(call, this, items).unpack(codec);
    }
  }

  /** Reads a record's header. The bytes may reach past the record's end. */
  public RecordInfo describe(Bytes record) {
    try (var call = new Call()) {
      var info = new Structs.RecordInfo();
      var frame = new Structs.FrameInfo();
      Bytes placed = call.input(record);
      call.check(call.api.fw_record_describe(call.use(this), placed.locate(new Structs.Location()),
          placed.address(), placed.size(), info, frame, call.error));
      return RecordInfo.of(info, frame);
    }
  }

  /** Starts a packed file, and empties one that is there. */
  public PackWriter newWriter(Path file) {
    return newWriter(file, PackWriter.Options.DEFAULT);
  }

  /** Starts a packed file, and empties one that is there. */
  public PackWriter newWriter(Path file, PackWriter.Options options) {
    try (var call = new Call()) {
      return new PackWriter(runtime,
          call.make(made
              -> call.api.fw_pack_writer_open(call.use(this), Text.encode(file), options.toStruct(),
                  Text.encode(options.tags()), made, call.error)));
    }
  }

  /** Opens a packed file. */
  public PackReader newReader(Path file) {
    try (var call = new Call()) {
      return new PackReader(runtime,
          call.make(made
              -> call.api.fw_pack_reader_open(
                  call.use(this), Text.encode(file), made, call.error)));
    }
  }
}
