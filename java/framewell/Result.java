package framewell;

import java.lang.ref.Reference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongConsumer;

/**
 * The answer to a request, which may be still to come. Each method that reads it waits for it, and
 * throws the request's failure. Where an input is in GPU memory, {@link #close} waits too.
 */
public final class Result extends Handle {
  /** What a recogniser read. */
  public record Reading(String text, float score) {}

  /** In milliseconds. Preparation, network and head are of the request's whole batch. */
  public record Timing(double queueMs, double prepareMs, double networkMs, double headMs,
      double totalMs, int batch) {}

  Result(Engine engine, long id, List<Bytes> inputs) {
    super(engine, id, keeping(inputs.stream().filter(bytes -> bytes.gpu().isPresent()).toList()));
  }

  /** A GPU reads its inputs after the call, so they outlive even a result that is collected. */
  private static LongConsumer keeping(List<Bytes> gpuInputs) {
    return id -> {
      if (!gpuInputs.isEmpty()) Loader.api().fw_result_wait(id, Api.FOREVER, null);
      Reference.reachabilityFence(gpuInputs);
      release(id);
    };
  }

  /** Whether the answer came in time. It throws the request's failure. */
  public boolean await(Duration timeout) throws InterruptedException {
    try (var call = new Call()) {
      return waitFor(timeout,
          ms -> call.check(call.api.fw_result_wait(call.use(this), ms, call.error)) == Api.OK);
    }
  }

  /** Detections and classes, best first, or lines of text in reading order. */
  public List<Finding> findings() {
    try (var call = new Call()) {
      long id = answered(call);
      long[] count = {0};
      if (!call.needsRoom(call.api.fw_result_findings(id, null, 0, count, call.error))) {
        return List.of();
      }
      Structs.Finding[] found = Structs.array(new Structs.Finding(), (int) count[0]);
      call.check(call.api.fw_result_findings(id, found, found.length, null, call.error));
      Map<Integer, String> labels = new TreeMap<>(Map.of(-1, ""));
      List<Finding> findings = new ArrayList<>();
      for (Structs.Finding one : found) {
        findings.add(Finding.of(one, labels.computeIfAbsent(one.class_id, k -> label(call, k))));
      }
      return List.copyOf(findings);
    }
  }

  private String label(Call call, int classId) {
    long id = call.use(this);
    return call.text((text, room, size,
                         error) -> call.api.fw_result_label(id, classId, text, room, size, error));
  }

  /** Empty unless the model's head is an embedding. */
  public float[] embedding() {
    try (var call = new Call()) {
      long id = answered(call);
      long[] count = {0};
      call.needsRoom(call.api.fw_result_embedding(id, null, 0, count, call.error));
      float[] values = new float[Bytes.arrayLength(count[0])];
      call.check(call.api.fw_result_embedding(id, values, values.length, null, call.error));
      return values;
    }
  }

  /** Its text is empty unless the model reads text. */
  public Reading reading() {
    try (var call = new Call()) {
      long id = answered(call);
      float[] score = {0};
      String read = call.text(
          (text, room, size, error) -> call.api.fw_result_text(id, text, room, size, score, error));
      return new Reading(read, score[0]);
    }
  }

  /**
   * An output of raw tensors or of the raw head, as a copy on Java's heap. With {@code gpu_outputs}
   * on a GPU it is an address there, which holds until this result is closed or collected.
   */
  public Tensor output(String name) {
    try (var call = new Call()) {
      long id = answered(call);
      var info = new Structs.TensorInfo();
      long[] address = {0};
      long tensor = call.temporary(
          made -> call.api.fw_result_output(id, Text.encode(name), made, call.error));
      call.check(call.api.fw_tensor_describe(tensor, info, address, call.error));
      DataType type = DataType.values()[info.type];
      long[] shape = Arrays.copyOf(info.shape, info.rank);
      long size = Tensor.elements(shape) * type.bytes();
      if (info.location.on_gpu != 0) {
        return Tensor.of(type,
            Bytes.onGpu(info.location.gpu, address[0], size, info.location.stream).ownedBy(this),
            shape);
      }
      // The library copies, since another thread may close the runtime meanwhile.
      byte[] data = new byte[Bytes.arrayLength(size)];
      call.check(call.api.fw_tensor_read(tensor, data, size, null, call.error));
      return Tensor.of(type, Bytes.of(data), shape);
    }
  }

  /** Where the request's time went. */
  public Timing timing() {
    try (var call = new Call()) {
      var info = new Structs.ResultInfo();
      call.check(call.api.fw_result_describe(answered(call), info, call.error));
      return new Timing(
          info.queue_ms, info.prepare_ms, info.network_ms, info.head_ms, info.total_ms, info.batch);
    }
  }

  /** As in a line of {@code framewell run}. */
  public String toJson() {
    try (var call = new Call()) {
      long id = answered(call);
      return call.text(call.api::fw_result_json, id);
    }
  }

  private long answered(Call call) {
    long id = call.use(this);
    call.check(call.api.fw_result_wait(id, Api.FOREVER, call.error));
    return id;
  }
}
