package framewell;

import java.util.List;
import java.util.OptionalInt;

/** The buffers that a runtime has allocated. {@link OwnMemory} has the rest of a GPU's memory. */
public record MemoryReport(Use gpu, Use pinned, Use host, List<Account> accounts) {
  /** PINNED is host memory that a GPU can copy from and to without waiting. */
  public enum Kind { HOST, PINNED, GPU }

  /** What buffers are for. */
  public enum Purpose { WEIGHTS, ACTIVATIONS, WORKSPACE, FRAMES, TENSORS, STAGING, TABLES, REPLAY }

  /** Allocations are all that were ever made, so they stand still in the steady state. */
  public record Use(long bytes, long peakBytes, long allocations) {
    static Use of(Json use) {
      return new Use(
          use.get("bytes").int64(), use.get("peak_bytes").int64(), use.get("allocations").int64());
    }
  }

  /**
   * The buffers of one model, packer or other part, for one purpose, in one place.
   *
   * @param gpu the CUDA ordinal, or empty for the host
   */
  public record Account(String owner, Purpose purpose, Kind kind, OptionalInt gpu, Use use) {
    static Account of(Json account) {
      return new Account(account.get("owner").text(),
          account.get("purpose").constant(Purpose.class), account.get("kind").constant(Kind.class),
          account.get("gpu").optionalInt32(), Use.of(account));
    }
  }

  static MemoryReport of(Json report) {
    return new MemoryReport(Use.of(report.get("gpu")), Use.of(report.get("pinned")),
        Use.of(report.get("host")), report.get("accounts").list(Account::of));
  }
}
