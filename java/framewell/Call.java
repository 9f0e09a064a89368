package framewell;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;

/**
 * What one method needs round its native calls. Until it is closed, it keeps their handles and
 * buffers from the garbage collector, and holds their temporary handles and memory.
 */
final class Call implements AutoCloseable {
  /** A function that fills a text, or says how much room it needs. */
  interface TextSource {
    int fill(byte[] text, long capacity, long[] needed, byte[] error);
  }

  /** The same, of a handle. */
  interface TextGetter {
    int fill(long handle, byte[] text, long capacity, long[] needed, byte[] error);
  }

  final Api api = Loader.api();
  final byte[] error = new byte[Api.ERROR_BYTES];
  private final List<Object> reachable = new ArrayList<>();
  private final List<Long> temporaries = new ArrayList<>();
  private final Staging staging = new Staging();

  /** Gives back a status that is no failure. */
  int check(int status, int... failedItems) {
    if (status >= Api.OK) return status;
    throw new FramewellException(ErrorCode.of(status), Text.decode(error), failedItems);
  }

  /** Whether a call that was given too little room has more to give. */
  boolean needsRoom(int status) {
    if (status == ErrorCode.TOO_SHORT.status()) return true;
    check(status);
    return false;
  }

  /** Empty after FW_TIMEOUT and FW_END. */
  String text(TextSource source) {
    long[] needed = {1024};
    byte[] text;
    do {
      text = new byte[Bytes.arrayLength(needed[0])];
    } while (needsRoom(source.fill(text, text.length, needed, error)));
    return Text.decode(text);
  }

  String text(TextGetter getter, long handle) {
    return text((text, room, needed, error) -> getter.fill(handle, text, room, needed, error));
  }

  Json json(TextGetter getter, long handle) {
    return JsonParser.parse(text(getter, handle));
  }

  /** The handle that a function makes, or 0 after FW_TIMEOUT and FW_END. */
  long make(ToIntFunction<long[]> source) {
    long[] handle = {0};
    check(source.applyAsInt(handle));
    return handle[0];
  }

  long temporary(ToIntFunction<long[]> source) {
    long handle = make(source);
    if (handle != 0) temporaries.add(handle);
    return handle;
  }

  long use(Handle handle) {
    reachable.add(handle);
    return handle.id();
  }

  /** The same bytes at an address: themselves, or a copy of those on Java's heap. */
  Bytes input(Bytes bytes) {
    keep(bytes);
    return staging.copyIn(bytes);
  }

  /** As {@link #input}, for bytes that are only written. {@link #written} must follow. */
  Bytes output(Bytes bytes) {
    bytes.checkWritable();
    keep(bytes);
    return staging.place(bytes);
  }

  void written(Bytes bytes) {
    staging.copyOut(bytes);
  }

  Bytes scratch(long size) {
    return staging.allocate(size);
  }

  long borrow(Framewell runtime, Frame frame) {
    Bytes pixels = input(frame.used());
    return temporary(made
        -> api.fw_frame_borrow(
            use(runtime), frame.toStruct(), pixels.address(), pixels.size(), made, error));
  }

  private void keep(Bytes bytes) {
    if (bytes.owner() instanceof Handle handle) use(handle);
    reachable.add(bytes);
  }

  @Override
  public void close() {
    for (long handle : temporaries) api.fw_close(handle, null);
    staging.free();
    Reference.reachabilityFence(reachable);
  }
}
