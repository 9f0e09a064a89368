package framewell;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.OptionalInt;

/**
 * A view of a run of bytes in host or GPU memory, to read from or write to.
 *
 * <p>Arrays and heap buffers are copied for each call. All else is used where it lies.
 */
public final class Bytes {
  private static final int HOST = -1;
  private static final int LONGEST_ARRAY = Integer.MAX_VALUE - 8;

  /** Exactly these bytes, or null where they were given by address. */
  private final ByteBuffer buffer;
  private final long address;
  private final long size;
  private final int gpu;
  private final long stream;
  private final Object owner;

  private Bytes(ByteBuffer buffer, long address, long size, int gpu, long stream, Object owner) {
    if (size < 0 || address < 0 || address + size < 0
        || (buffer == null && address == 0 && size > 0)) {
      throw FramewellException.invalid("there are no " + size + " bytes at address " + address);
    }
    this.buffer = buffer;
    this.address = address;
    this.size = size;
    this.gpu = gpu;
    this.stream = stream;
    this.owner = owner;
  }

  /** A whole array. */
  public static Bytes of(byte[] array) {
    return of(ByteBuffer.wrap(array));
  }

  /** From the buffer's present position to its present limit. No call moves either. */
  public static Bytes of(ByteBuffer buffer) {
    ByteBuffer slice = buffer.slice();
    long address = slice.isDirect() ? Pointer.nativeValue(Native.getDirectBufferPointer(slice)) : 0;
    return new Bytes(slice, address, slice.capacity(), HOST, 0, null);
  }

  /** Host memory of any size. Neither figure can be checked, and a wrong one can crash the JVM. */
  public static Bytes atAddress(long address, long size) {
    return new Bytes(null, address, size, HOST, 0, null);
  }

  /**
   * GPU memory of the device's primary context. The address and the size cannot be checked.
   *
   * @param gpu the CUDA ordinal
   * @param stream the cudaStream_t whose work comes first, or 0 for CUDA's default stream
   */
  public static Bytes onGpu(int gpu, long address, long size, long stream) {
    if (gpu < 0) throw FramewellException.invalid("there is no GPU " + gpu);
    return new Bytes(null, address, size, gpu, stream, null);
  }

  /**
   * The same bytes, which keep an object reachable for as long as they are, or a call or a queued
   * request uses them. It is for memory that is freed when that object is collected.
   */
  public Bytes ownedBy(Object owner) {
    if (this.owner != null) throw FramewellException.invalid("these bytes have an owner already");
    return new Bytes(buffer, address, size, gpu, stream, Objects.requireNonNull(owner));
  }

  /** A part of these bytes. */
  public Bytes slice(long offset, long length) {
    if (offset < 0 || length < 0 || length > size - offset) {
      throw new FramewellException(
          offset < 0 || length < 0 ? ErrorCode.INVALID_ARGUMENT : ErrorCode.TOO_SHORT,
          length + " bytes at " + offset + " are not within " + size);
    }
    return new Bytes(buffer == null ? null : buffer.slice((int) offset, (int) length),
        heap() != null ? 0 : address + offset, length, gpu, stream, owner);
  }

  /** How many there are. */
  public long size() {
    return size;
  }

  /** Where they start, or 0 on Java's heap. */
  public long address() {
    return address;
  }

  /** The CUDA ordinal, unless they are in host memory. */
  public OptionalInt gpu() {
    return gpu == HOST ? OptionalInt.empty() : OptionalInt.of(gpu);
  }

  /** A copy of bytes in host memory. */
  public byte[] toArray() {
    checkOnHost();
    byte[] array = new byte[arrayLength(size)];
    view().get(array);
    Reference.reachabilityFence(this);
    return array;
  }

  @Override
  public String toString() {
    return size + " bytes " + (gpu == HOST ? "on the host" : "on GPU " + gpu);
  }

  static int arrayLength(long size) {
    if (size <= LONGEST_ARRAY) return (int) size;
    throw new FramewellException(
        ErrorCode.LIMIT_EXCEEDED, size + " bytes do not fit a Java array; use Bytes.atAddress");
  }

  Object owner() {
    return owner;
  }

  /** Null unless they are on Java's heap. */
  ByteBuffer heap() {
    return buffer == null || buffer.isDirect() ? null : buffer;
  }

  ByteBuffer view() {
    if (buffer != null) return buffer.duplicate();
    return size == 0 ? ByteBuffer.allocate(0) : new Pointer(address).getByteBuffer(0, size);
  }

  void checkOnHost() {
    if (gpu != HOST) throw FramewellException.invalid("host memory is needed, and not " + this);
  }

  void checkWritable() {
    if (buffer != null && buffer.isReadOnly()) {
      throw FramewellException.invalid("the output is a read-only buffer");
    }
  }

  boolean sharesLocationWith(Bytes other) {
    return gpu == other.gpu && stream == other.stream;
  }

  Structs.Location locate(Structs.Location location) {
    location.on_gpu = gpu == HOST ? 0 : 1;
    location.gpu = Math.max(gpu, 0);
    location.stream = stream;
    return location;
  }
}
