package framewell;

import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * A loaded model. Requests from all threads are batched. Closing it first answers them.
 *
 * <p>A request's settings are {@code conf}, {@code iou}, {@code max_detections}, {@code top_k},
 * {@code text_threshold}, {@code unclip}, {@code priority}, {@code deadline_ms}, {@code classes}
 * (by number), a source's keys for a lens or a perspective, and {@code gpu_outputs}.
 *
 * <p>Host memory is free again when a call returns. GPU memory may then be overwritten by work on
 * its stream, and may be freed once the result is answered or closed.
 */
public final class Engine extends Handle {
  private final Framewell runtime;

  Engine(Framewell runtime, long id) {
    super(runtime, id);
    this.runtime = runtime;
  }

  /** Waits for the answer, and throws any failure. */
  public Result infer(Frame frame) {
    return infer(frame, Map.of());
  }

  /** Waits for the answer, and throws any failure. */
  public Result infer(Frame frame, Map<String, ?> settings) {
    try (var call = new Call()) {
      long input = call.borrow(runtime, frame);
      long id = call.make(made
          -> call.api.fw_engine_infer(
              call.use(this), input, Text.encode(settings), made, call.error));
      return new Result(this, id, List.of());
    }
  }

  /** Returns once the request is queued. Its refusal or failure comes from the result. */
  public Result submit(Frame frame) {
    return submit(frame, Map.of());
  }

  /** Returns once the request is queued. Its refusal or failure comes from the result. */
  public Result submit(Frame frame, Map<String, ?> settings) {
    try (var call = new Call()) {
      long id = call.make(made
          -> call.api.fw_engine_submit(call.use(this), call.borrow(runtime, frame),
              Text.encode(settings), made, call.error));
      return new Result(this, id, List.of(frame.pixels()));
    }
  }

  /** Queues one request for each region of the frame, such as another model's findings. */
  public List<Result> submit(Frame frame, List<? extends Region> regions, Map<String, ?> settings) {
    boolean upright = regions.stream().allMatch(region -> region instanceof Region.Box);
    int numbers = upright ? 4 : 8;
    FloatBuffer flat = FloatBuffer.allocate(numbers * regions.size());
    for (Region region : regions) {
      if (upright && region instanceof Region.Box box) {
        flat.put(box.left()).put(box.top()).put(box.right()).put(box.bottom());
      } else {
        for (Region.Point corner : region.corners()) flat.put(corner.x()).put(corner.y());
      }
    }
    long[] ids = new long[regions.size()];
    try (var call = new Call()) {
      call.check(call.api.fw_engine_submit_regions(call.use(this), call.borrow(runtime, frame),
          flat.array(), numbers, ids.length, Text.encode(settings), ids, call.error));
      return LongStream.of(ids)
          .mapToObj(id -> new Result(this, id, List.of(frame.pixels())))
          .toList();
    }
  }

  /** Queues raw tensors by their inputs' names, with no preparation and no head. */
  public Result submit(Map<String, Tensor> inputs, Map<String, ?> settings) {
    try (var call = new Call()) {
      long[] tensors = inputs.entrySet()
                           .stream()
                           .mapToLong(input -> borrow(call, input.getKey(), input.getValue()))
                           .toArray();
      long id = call.make(made
          -> call.api.fw_engine_submit_tensors(
              call.use(this), tensors, tensors.length, Text.encode(settings), made, call.error));
      return new Result(this, id, inputs.values().stream().map(Tensor::data).toList());
    }
  }

  private long borrow(Call call, String name, Tensor tensor) {
    Bytes data = call.input(tensor.data());
    return call.temporary(made
        -> call.api.fw_tensor_borrow(call.use(runtime), Text.encode(name), tensor.toStruct(),
            data.address(), data.size(), made, call.error));
  }

  /** With the same settings. The present model serves meanwhile, and stays if this fails. */
  public void reload(Path model) {
    reload(model, (byte[]) null);
  }

  /** With new settings, as for {@link Framewell#load(Path, Map)}. */
  public void reload(Path model, Map<String, ?> settings) {
    reload(model, Text.encode(settings));
  }

  private void reload(Path model, byte[] settings) {
    try (var call = new Call()) {
      call.check(
          call.api.fw_engine_reload(call.use(this), Text.encode(model), settings, call.error));
    }
  }

  /** What the model takes and gives. */
  public ModelInfo info() {
    try (var call = new Call()) {
      return ModelInfo.of(call.json(call.api::fw_engine_info, call.use(this)));
    }
  }

  /** Where it runs, and what it has done. */
  public EngineStats stats() {
    try (var call = new Call()) {
      return EngineStats.of(call.json(call.api::fw_engine_stats, call.use(this)));
    }
  }
}
