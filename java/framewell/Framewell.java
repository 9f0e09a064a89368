package framewell;

import java.nio.file.Path;
import java.util.Map;

/**
 * A runtime: devices, threads and a ledger of memory. Closing it closes all that came from it.
 *
 * <p>It logs to the {@link System.Logger} named "framewell". The native library is the file named
 * by the system property {@code framewell.library}, or else that of the tree where this jar is
 * installed, or else the system's libframewell.so.0.
 */
public final class Framewell extends Handle {
  private Framewell(long id) {
    super(null, id, new LogRelay(id)::closeRuntime);
  }

  /** On the GPUs where there are any, and else on the CPU. */
  public static Framewell open() {
    return open(Map.of());
  }

  /** Takes {@code log_level} and the keys of [runtime] and [health], such as {@code device}. */
  public static Framewell open(Map<String, ?> settings) {
    try (var call = new Call()) {
      return new Framewell(
          call.make(made -> call.api.fw_runtime_open(Text.encode(settings), made, call.error)));
    }
  }

  /** Returns once the ONNX model is compiled and warm. */
  public Engine load(Path model) {
    return load(model, Map.of());
  }

  /** Takes {@code name} and the keys of [models.NAME], such as {@code max_batch}. */
  public Engine load(Path model, Map<String, ?> settings) {
    try (var call = new Call()) {
      return new Engine(this,
          call.make(made
              -> call.api.fw_engine_load(
                  call.use(this), Text.encode(model), Text.encode(settings), made, call.error)));
    }
  }

  /** A packer on the first of this runtime's devices. */
  public Packer packer() {
    return packer(0);
  }

  /** A packer on one of this runtime's devices, by its place among them. */
  public Packer packer(int device) {
    var options = new Structs.PackerOptions();
    options.device = device;
    return packer(options);
  }

  /** A packer on the CPU, even if this runtime has a GPU. 0 threads means one for each core. */
  public Packer cpuPacker(int threads) {
    var options = new Structs.PackerOptions();
    options.on_cpu = 1;
    options.threads = threads;
    return packer(options);
  }

  private Packer packer(Structs.PackerOptions options) {
    try (var call = new Call()) {
      return new Packer(this,
          call.make(made -> call.api.fw_packer_open(call.use(this), options, made, call.error)));
    }
  }

  /** The buffers that this runtime has allocated. */
  public MemoryReport memory() {
    try (var call = new Call()) {
      return MemoryReport.of(call.json(call.api::fw_runtime_memory, call.use(this)));
    }
  }

  /** Its devices, models, alarms and latest events, to hand on to a dashboard. */
  public String healthJson() {
    try (var call = new Call()) {
      return call.text(call.api::fw_runtime_health, call.use(this));
    }
  }

  /** The native library's release, as "1.2.3". */
  public static String version() {
    return Loader.api().fw_version();
  }

  /**
   * The path whose bytes are this name in UTF-8. Unlike {@link Path#of(String, String...)}, it
   * works in any locale, such as a container's "C".
   */
  public static Path utf8Path(String name) {
    return Text.utf8Path(name);
  }
}
