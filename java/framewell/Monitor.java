package framewell;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** The machine's GPUs and who uses them. It needs no runtime, and takes no GPU memory. */
public final class Monitor extends Handle {
  private Monitor(long id) {
    super(null, id);
  }

  /** Fails with {@link ErrorCode#DEVICE_UNAVAILABLE} where there is no NVIDIA driver. */
  public static Monitor open() {
    return open(0);
  }

  /**
   * It also takes a snapshot at once and then at each interval, and keeps the latest 64 to poll.
   */
  public static Monitor sampling(Duration interval) {
    long intervalMs = TimeUnit.MILLISECONDS.convert(interval);
    if (intervalMs < 1)
      throw FramewellException.invalid("the interval " + interval + " is under 1 ms");
    return open(intervalMs);
  }

  private static Monitor open(long intervalMs) {
    var options = new Structs.MonitorOptions();
    options.interval_ms = intervalMs;
    try (var call = new Call()) {
      return new Monitor(call.make(made -> call.api.fw_monitor_open(options, made, call.error)));
    }
  }

  /** The present moment's. */
  public Snapshot snapshot() {
    try (var call = new Call()) {
      return read(call,
          call.temporary(made -> call.api.fw_monitor_snapshot(call.use(this), made, call.error)));
    }
  }

  /** The oldest sample that waits, unless none comes in time. */
  public Optional<Snapshot> poll(Duration timeout) throws InterruptedException {
    try (var call = new Call()) {
      long[] sample = {0};
      boolean came = waitFor(timeout, ms -> {
        sample[0] = call.temporary(
            made -> call.api.fw_monitor_poll(call.use(this), ms, made, null, call.error));
        return sample[0] != 0;
      });
      return came ? Optional.of(read(call, sample[0])) : Optional.empty();
    }
  }

  private static Snapshot read(Call call, long snapshot) {
    return Snapshot.of(call.json(call.api::fw_snapshot_json, snapshot));
  }
}
