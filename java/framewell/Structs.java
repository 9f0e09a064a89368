package framewell;

import com.sun.jna.Structure;
import com.sun.jna.Structure.FieldOrder;

/** The structs of framewell.h that are used, under its names. JNA needs them to be public. */
final class Structs {
  private Structs() {}

  /** An array in one piece of memory, or null for none, which JNA cannot make. */
  @SuppressWarnings("unchecked")
  static <T extends Sized> T[] array(T first, int count) {
    return count == 0 ? null : (T[]) first.toArray(count);
  }

  @FieldOrder("size")
  public abstract static class Sized extends Structure {
    public long size;

    @Override
    public void write() {
      size = size();
      super.write();
    }
  }

  @FieldOrder({"on_gpu", "gpu", "stream"})
  public static final class Location extends Structure {
    public int on_gpu, gpu;
    public long stream;
  }

  @FieldOrder({"format", "width", "height", "matrix", "full_range", "rotation", "mirrored", "bits",
      "offsets", "pitches", "location", "index", "time"})
  public static final class FrameInfo extends Sized {
    public int format, width, height, matrix, full_range, rotation, mirrored, bits;
    public long[] offsets = new long[3];
    public long[] pitches = new long[3];
    public Location location;
    public long index;
    public double time;
  }

  @FieldOrder({"type", "rank", "shape", "strides", "offset", "location"})
  public static final class TensorInfo extends Sized {
    public int type, rank;
    public long[] shape = new long[8];
    public long[] strides = new long[8];
    public long offset;
    public Location location;
  }

  @FieldOrder({"queue_ms", "prepare_ms", "network_ms", "head_ms", "total_ms", "batch", "repeated",
      "width", "height", "index", "time"})
  public static final class ResultInfo extends Sized {
    public double queue_ms, prepare_ms, network_ms, head_ms, total_ms;
    public int batch, repeated, width, height;
    public long index;
    public double time;
  }

  @FieldOrder({"class_id", "score", "box", "corners", "track"})
  public static final class Finding extends Sized {
    public int class_id;
    public float score;
    public float[] box = new float[4];
    public float[] corners = new float[8];
    public long track;
  }

  @FieldOrder({"threads", "on_cpu", "device", "reserved"})
  public static final class PackerOptions extends Sized {
    public int threads, on_cpu, device, reserved;
  }

  @FieldOrder({"codec", "no_checksum", "chunk_bytes", "input", "output"})
  public static final class PackOptions extends Sized {
    public int codec, no_checksum;
    public long chunk_bytes;
    public Location input, output;
  }

  @FieldOrder({"frame", "previous", "input_offset", "input_bytes", "output_offset", "output_bytes",
      "written", "status", "reserved"})
  public static final class PackItem extends Sized {
    public long frame, previous, input_offset, input_bytes, output_offset, output_bytes, written;
    public int status, reserved;
  }

  @FieldOrder({"codec_ms", "transfer_ms", "on_gpu", "reserved"})
  public static final class PackTiming extends Sized {
    public double codec_ms, transfer_ms;
    public int on_gpu, reserved;
  }

  @FieldOrder({"codec", "checksum", "predicted", "is_frame", "packed_bytes", "unpacked_bytes"})
  public static final class RecordInfo extends Sized {
    public int codec, checksum, predicted, is_frame;
    public long packed_bytes, unpacked_bytes;
  }

  @FieldOrder({"codec", "no_checksum", "chunk_bytes", "key_interval", "frame_rate"})
  public static final class PackWriterOptions extends Sized {
    public int codec, no_checksum;
    public long chunk_bytes, key_interval;
    public double frame_rate;
  }

  @FieldOrder("interval_ms")
  public static final class MonitorOptions extends Sized {
    public long interval_ms;
  }
}
