package framewell;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * Every GPU of the machine, at one moment.
 *
 * @param driver its version
 */
public record Snapshot(Instant time, Optional<String> driver, List<Gpu> gpus) {
  /**
   * One GPU.
   *
   * @param index as in nvidia-smi; it is not CUDA's ordinal, so match the two by UUID
   * @param fault why nothing can be read of it, if so
   */
  public record Gpu(int index, Optional<String> name, Optional<String> uuid, Optional<String> fault,
      GpuMemory memory, Use use, OptionalInt celsius, OptionalDouble watts,
      Optional<List<GpuProcess>> processes) {
    static Gpu of(Json gpu) {
      return new Gpu(gpu.get("index").int32(), gpu.get("name").optionalText(),
          gpu.get("uuid").optionalText(), gpu.get("fault").optionalText(),
          GpuMemory.of(gpu.get("memory")), Use.of(gpu.get("use_percent")),
          gpu.get("celsius").optionalInt32(), gpu.get("watts").optionalFloat64(),
          gpu.get("processes").optional(all -> all.list(GpuProcess::of)));
    }
  }

  /** In bytes. The total is the sum of the other three, and the driver keeps what is reserved. */
  public record GpuMemory(
      OptionalLong total, OptionalLong reserved, OptionalLong used, OptionalLong free) {
    static GpuMemory of(Json memory) {
      return new GpuMemory(memory.get("total_bytes").optionalInt64(),
          memory.get("reserved_bytes").optionalInt64(), memory.get("used_bytes").optionalInt64(),
          memory.get("free_bytes").optionalInt64());
    }
  }

  /** The percentage of the last moment for which each part was busy. */
  public record Use(
      OptionalInt cores, OptionalInt memory, OptionalInt decoder, OptionalInt encoder) {
    static Use of(Json use) {
      return new Use(use.get("cores").optionalInt32(), use.get("memory").optionalInt32(),
          use.get("decoder").optionalInt32(), use.get("encoder").optionalInt32());
    }
  }

  /**
   * A process that uses a GPU. Its texts are other people's, and may hold control characters.
   *
   * @param id in a container, it may be the host's
   * @param command the program and its arguments, less any password
   */
  public record GpuProcess(long id, Optional<String> user, Optional<List<String>> command,
      OptionalLong memoryBytes, Use use) {
    static GpuProcess of(Json process) {
      return new GpuProcess(process.get("id").int64(), process.get("user").optionalText(),
          process.get("command").optional(words -> words.list(Json::text)),
          process.get("memory_bytes").optionalInt64(), Use.of(process.get("use_percent")));
    }
  }

  static Snapshot of(Json snapshot) {
    return new Snapshot(Instant.ofEpochMilli(Math.round(snapshot.get("time").float64() * 1000)),
        snapshot.get("driver").optionalText(), snapshot.get("gpus").list(Gpu::of));
  }
}
