// Packs a raw I420 video losslessly, checks the round trip, and says where time and memory went.
//
//   java -cp /usr/share/java/jna.jar:PREFIX/share/java/framewell.jar PackYuv.java \
//       IN.yuv WIDTHxHEIGHT OUT.fwp [auto|cpu|cuda]

import framewell.Bytes;
import framewell.Frame;
import framewell.FrameInfo;
import framewell.Framewell;
import framewell.FramewellException;
import framewell.MemoryReport;
import framewell.OwnMemory;
import framewell.PackItem;
import framewell.PackOptions;
import framewell.PackReader;
import framewell.PackResult;
import framewell.PackWriter;
import framewell.Packer;
import framewell.PixelFormat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

final class PackYuv {
  private static final long BATCH_BYTES = 128 << 20;

  /** The clock round a call also counts transfers and staging, so the codec has its own figure. */
  private static final class Times {
    double codecMs, transferMs, callMs;
    boolean onGpu;

    PackResult add(Supplier<PackResult> call) {
      long start = System.nanoTime();
      PackResult result = call.get();
      callMs += msSince(start);
      codecMs += result.codecMs();
      transferMs += result.transferMs();
      onGpu = result.onGpu();
      return result;
    }

    void print(String name, long bytes) {
      System.out.printf(
          "%-7s codec %.3f ms (%.2f GB/s, %s), transfers %.3f ms, whole calls %.3f ms%n", name,
          codecMs, bytes / codecMs / 1e6, onGpu ? "by GPU events" : "on the CPU", transferMs,
          callMs);
    }
  }

  private static void pack(Packer packer, Path in, FrameInfo info, Path out) throws IOException {
    long count = Files.size(in) / info.bytes();
    require(count > 0 && Files.size(in) % info.bytes() == 0, in + " is no whole number of frames");
    require(!Files.exists(out) || !Files.isSameFile(in, out), "the output would replace the input");
    int size = Math.toIntExact(info.bytes());
    int room = Math.toIntExact(PackOptions.DEFAULT.bound(info));
    int batch = (int) Math.min(count, Math.max(1, BATCH_BYTES / room));
    // Direct buffers are used where they lie. Arrays would be copied for each call.
    ByteBuffer raw = ByteBuffer.allocateDirect(batch * size);
    ByteBuffer back = ByteBuffer.allocateDirect(batch * size);
    Bytes records = Bytes.of(ByteBuffer.allocateDirect(batch * room));
    Times packing = new Times();
    Times unpacking = new Times();
    double readMs = 0;
    double writeMs;
    long packedBytes = 0;

    try (FileChannel input = FileChannel.open(in); PackWriter writer = packer.newWriter(out)) {
      for (long first = 0; first < count; first += batch) {
        raw.clear().limit((int) Math.min(batch, count - first) * size);
        readMs += read(input, raw);
        List<Frame> frames = new ArrayList<>();
        List<PackItem> toPack = new ArrayList<>();
        for (int i = 0; i < raw.limit() / size; i++) {
          frames.add(new Frame(info, Bytes.of(raw.slice(i * size, size))));
          toPack.add(PackItem.of(frames.get(i), records.slice(i * room, room)));
        }
        // The first calls load code and allocate, so they are not timed.
        if (first == 0) packer.pack(toPack, PackOptions.DEFAULT);
        List<Long> sizes = packing.add(() -> packer.pack(toPack, PackOptions.DEFAULT)).written();

        List<PackItem> toUnpack = new ArrayList<>();
        for (int i = 0; i < frames.size(); i++) {
          toUnpack.add(PackItem.of(
              Bytes.of(back.slice(i * size, size)), records.slice(i * room, sizes.get(i))));
          packedBytes += sizes.get(i);
        }
        if (first == 0) packer.unpack(toUnpack);
        unpacking.add(() -> packer.unpack(toUnpack));
        require(raw.equals(back.slice(0, raw.limit())), "the frames from " + first + " differ");
        writer.write(frames); // It packs them again, so only its time on the disk counts.
      }
      writeMs = writer.totals().diskMs();
    }

    try (FileChannel input = FileChannel.open(in); PackReader reader = packer.newReader(out)) {
      for (long position = 0; position < count; position++) {
        read(input, raw.clear().limit(size));
        reader.read(position, Bytes.of(back));
        require(raw.equals(back.slice(0, size)), "frame " + position + " of " + out + " differs");
      }
    }
    long bytes = count * size;
    System.out.printf(
        "%d frames, %d bytes to %d (ratio %.2f), exact from memory and from the file%n", count,
        bytes, packedBytes, (double) bytes / packedBytes);
    System.out.printf(
        "disk    reads %.3f ms, writes %.3f ms, both through the cache%n", readMs, writeMs);
    packing.print("pack", bytes);
    unpacking.print("unpack", bytes);
  }

  /** Fills the buffer, and gives the milliseconds that it took. */
  private static double read(FileChannel input, ByteBuffer buffer) throws IOException {
    long start = System.nanoTime();
    while (buffer.hasRemaining()) require(input.read(buffer) >= 0, "the input has shrunk");
    buffer.flip();
    return msSince(start);
  }

  private static double msSince(long start) {
    return (System.nanoTime() - start) / 1e6;
  }

  private static void require(boolean condition, String otherwise) throws IOException {
    if (!condition) throw new IOException(otherwise);
  }

  public static void main(String[] args) {
    if (args.length < 3 || args.length > 4 || !args[1].matches("\\d{1,9}x\\d{1,9}")) {
      System.err.println("Usage: PackYuv IN.yuv WIDTHxHEIGHT OUT.fwp [auto|cpu|cuda]");
      System.exit(2);
    }
    String[] sides = args[1].split("x");
    try (Framewell framewell = Framewell.open(Map.of("device", args.length > 3 ? args[3] : "auto"));
         Packer packer = framewell.packer()) {
      var info =
          FrameInfo.of(PixelFormat.I420, Integer.parseInt(sides[0]), Integer.parseInt(sides[1]));
      pack(packer, Path.of(args[0]), info, Path.of(args[2]));

      MemoryReport memory = framewell.memory();
      System.out.printf("Peak bytes of buffers: GPU %d, pinned %d, host %d%n",
          memory.gpu().peakBytes(), memory.pinned().peakBytes(), memory.host().peakBytes());
      System.out.print(OwnMemory.tables()); // With the CUDA context's share, for each GPU in use.
    } catch (FramewellException | IOException failure) {
      System.err.println(failure);
      System.exit(1);
    }
  }
}
