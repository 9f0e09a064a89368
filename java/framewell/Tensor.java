package framewell;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/**
 * A dense array in the caller's memory, with its last axis fastest. A {@link ByteBuffer} starts out
 * big-endian, so set {@link ByteOrder#nativeOrder} before you fill one.
 */
public record Tensor(DataType type, List<Long> shape, Bytes data) {
  private static final int MOST_AXES = 8;

  /** Takes up to 8 axes. */
  public Tensor {
    shape = List.copyOf(shape);
    if (shape.size() > MOST_AXES) {
      throw FramewellException.invalid("a tensor has up to 8 axes, and not " + shape.size());
    }
  }

  /** A view of the data. */
  public static Tensor of(DataType type, Bytes data, long... shape) {
    return new Tensor(type, LongStream.of(shape).boxed().toList(), data);
  }

  /** A copy of the values, which must fill the shape. */
  public static Tensor of(float[] values, long... shape) {
    if (elements(shape) != values.length) {
      throw FramewellException.invalid(
          values.length + " values do not have the shape " + Arrays.toString(shape));
    }
    ByteBuffer data = ByteBuffer.allocate(Bytes.arrayLength((long) Float.BYTES * values.length));
    data.order(ByteOrder.nativeOrder()).asFloatBuffer().put(values);
    return of(DataType.FLOAT32, Bytes.of(data), shape);
  }

  /** A copy of a FLOAT32 tensor in host memory. */
  public float[] toFloats() {
    if (type != DataType.FLOAT32) throw FramewellException.invalid("the tensor is of " + type);
    long count = elements(shape.stream().mapToLong(Long::longValue).toArray());
    Bytes used = data.slice(0, count * Float.BYTES);
    used.checkOnHost();
    float[] values = new float[Bytes.arrayLength(used.size()) / Float.BYTES];
    used.view().order(ByteOrder.nativeOrder()).asFloatBuffer().get(values);
    Reference.reachabilityFence(used);
    return values;
  }

  static long elements(long[] shape) {
    return LongStream.of(shape).reduce(1, (a, b) -> a * b);
  }

  Structs.TensorInfo toStruct() {
    var info = new Structs.TensorInfo();
    info.type = type.ordinal();
    info.rank = shape.size();
    for (int axis = 0; axis < info.rank; axis++) info.shape[axis] = shape.get(axis);
    data.locate(info.location);
    return info;
  }
}
