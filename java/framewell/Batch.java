package framewell;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Lays items out for fw_pack or fw_unpack, and runs it. */
final class Batch {
  private static final Bytes NONE = Bytes.atAddress(0, 0);

  /** The C interface takes one range of addresses, and each item's offset in it. */
  private record Span(long start, long size) {
    static Span of(List<Bytes> all, Structs.Location location, String name) {
      List<Bytes> parts = all.stream().filter(part -> part.size() > 0).toList();
      if (parts.isEmpty()) return new Span(0, 0);
      long start = Long.MAX_VALUE;
      long end = 0;
      for (Bytes part : parts) {
        if (!part.sharesLocationWith(parts.get(0))) {
          throw FramewellException.invalid(
              "a batch's " + name + " must all be on the host, or all on one GPU and stream");
        }
        start = Math.min(start, part.address());
        end = Math.max(end, part.address() + part.size());
      }
      parts.get(0).locate(location);
      return new Span(start, end - start);
    }

    long offset(Bytes part) {
      return part.size() == 0 ? 0 : part.address() - start;
    }
  }

  private final Call call;
  private final Packer packer;
  private final List<PackItem> items;
  private final Structs.PackItem[] structs;
  private final List<Bytes> inputs = new ArrayList<>();
  private final List<Bytes> outputs = new ArrayList<>();

  Batch(Call call, Packer packer, List<PackItem> items) {
    this.call = call;
    this.packer = packer;
    this.items = List.copyOf(items);
    structs = Structs.array(new Structs.PackItem(), this.items.size());
  }

  PackResult pack(PackOptions options) {
    for (PackItem item : items) {
      add(item, item.frame != null ? NONE : call.input(item.bytes), call.output(item.record));
    }
    return run(true, options.toStruct());
  }

  PackResult unpack(Codec codec) {
    for (PackItem item : items) {
      if (item.frame != null) item.frame.pixels().checkWritable();
      add(item, call.input(item.record), item.frame != null ? NONE : call.output(item.bytes));
    }
    return run(false, PackOptions.DEFAULT.withCodec(codec).toStruct());
  }

  private void add(PackItem item, Bytes input, Bytes output) {
    Structs.PackItem struct = structs[inputs.size()];
    if (item.frame != null) struct.frame = call.borrow(packer.runtime, item.frame);
    if (item.previous != null) struct.previous = call.borrow(packer.runtime, item.previous);
    inputs.add(input);
    outputs.add(output);
  }

  private PackResult run(boolean packing, Structs.PackOptions options) {
    Span in = Span.of(inputs, options.input, "inputs");
    Span out = Span.of(outputs, options.output, "outputs");
    int count = items.size();
    for (int i = 0; i < count; i++) {
      structs[i].input_offset = in.offset(inputs.get(i));
      structs[i].input_bytes = inputs.get(i).size();
      structs[i].output_offset = out.offset(outputs.get(i));
      structs[i].output_bytes = outputs.get(i).size();
    }
    var timing = new Structs.PackTiming();
    long id = call.use(packer);
    int status = packing ? call.api.fw_pack(id, options, structs, count, in.start, in.size,
                     out.start, out.size, timing, call.error)
                         : call.api.fw_unpack(id, options, structs, count, in.start, in.size,
                             out.start, out.size, timing, call.error);

    int[] failed = IntStream.range(0, count).filter(i -> structs[i].status != Api.OK).toArray();
    // After these, no item's output is defined.
    if (failed.length == 0 || status == ErrorCode.TOO_SHORT.status()) call.check(status);
    for (int i = 0; i < count; i++) {
      if (structs[i].status != Api.OK) continue;
      PackItem item = items.get(i);
      Bytes room = packing ? item.record : item.bytes;
      call.written(room != null ? room.slice(0, structs[i].written) : item.frame.used());
    }
    call.check(status, failed);
    List<Long> written = IntStream.range(0, count).mapToObj(i -> structs[i].written).toList();
    return new PackResult(written, timing.on_gpu != 0, timing.codec_ms, timing.transfer_ms);
  }
}
