package framewell;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Where this process's memory on one GPU has gone, in bytes. The parts add up to the total.
 *
 * @param gpu the CUDA ordinal
 * @param total the driver's figure, which nvidia-smi shows
 * @param accounts every runtime's GPU and pinned buffers
 * @param buffers the sum of the GPU accounts
 * @param idle what the pools hold beyond that
 * @param libraries loaded kernels, cuDNN's and cuBLAS's state, and graphs
 * @param unexplained the rest, such as other libraries' buffers
 * @param pinned host memory, so no part of the total
 * @param note what keeps the memory or hides a figure, and what to do about it
 */
public record OwnMemory(int gpu, OptionalLong total, List<MemoryReport.Account> accounts,
    long buffers, long idle, OptionalLong decoders, OptionalLong context, OptionalLong libraries,
    OptionalLong unexplained, long pinned, long pinnedIdle, Optional<String> note) {
  /** One for each GPU that Framewell has opened in this process. */
  public static List<OwnMemory> report() {
    try (var call = new Call()) {
      return JsonParser.parse(call.text(call.api::fw_own_memory)).list(OwnMemory::of);
    }
  }

  /** The same, as tables for people. */
  public static String tables() {
    try (var call = new Call()) {
      return call.text(call.api::fw_own_memory_text);
    }
  }

  /** Gives idle GPU and pinned memory back. */
  public static void trim() {
    try (var call = new Call()) {
      call.check(call.api.fw_trim_memory(call.error));
    }
  }

  /** Destroys the CUDA contexts. Close the runtimes that have a GPU first. */
  public static void releaseGpus() {
    try (var call = new Call()) {
      call.check(call.api.fw_release_gpus(call.error));
    }
  }

  static OwnMemory of(Json memory) {
    return new OwnMemory(memory.get("gpu").int32(), memory.get("total_bytes").optionalInt64(),
        memory.get("accounts").list(MemoryReport.Account::of), memory.get("buffers_bytes").int64(),
        memory.get("idle_bytes").int64(), memory.get("decoders_bytes").optionalInt64(),
        memory.get("context_bytes").optionalInt64(), memory.get("libraries_bytes").optionalInt64(),
        memory.get("unexplained_bytes").optionalInt64(), memory.get("pinned_bytes").int64(),
        memory.get("pinned_idle_bytes").int64(), memory.get("note").optionalText());
  }
}
