package framewell;

import com.sun.jna.Native;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * Native stand-ins for the heap arrays of one call. JNA's own would copy a whole array both ways,
 * and so undo what another thread writes to another part of it.
 */
final class Staging {
  private final Map<byte[], Bytes> mirrors = new IdentityHashMap<>();
  private final List<Long> blocks = new ArrayList<>();

  Bytes allocate(long size) {
    long address = Native.malloc(Math.max(size, 1));
    if (address == 0) {
      throw new FramewellException(ErrorCode.OUT_OF_MEMORY, "the host has no " + size + " bytes");
    }
    blocks.add(address);
    return Bytes.atAddress(address, size);
  }

  /**
   * Slices of one array share one mirror, as one item's output may be the next one's previous
   * frame. Its untouched pages cost nothing.
   */
  Bytes place(Bytes bytes) {
    ByteBuffer heap = bytes.heap();
    if (heap == null) return bytes;
    if (!heap.hasArray()) return allocate(bytes.size());
    return mirrors.computeIfAbsent(heap.array(), array -> allocate(array.length))
        .slice(heap.arrayOffset(), bytes.size());
  }

  Bytes copyIn(Bytes bytes) {
    Bytes placed = place(bytes);
    if (placed != bytes) placed.view().put(bytes.view());
    return placed;
  }

  void copyOut(Bytes bytes) {
    if (bytes.heap() != null) bytes.view().put(place(bytes).view());
  }

  void free() {
    blocks.forEach(Native::free);
  }
}
