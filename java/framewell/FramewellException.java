package framewell;

import java.util.Arrays;
import java.util.List;

/** Any failure of Framewell's. Its message names the cause. */
public final class FramewellException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final ErrorCode code;
  private final int[] failedItems;

  FramewellException(ErrorCode code, String message, int... failedItems) {
    super(message);
    this.code = code;
    this.failedItems = failedItems;
  }

  static FramewellException invalid(String message) {
    return new FramewellException(ErrorCode.INVALID_ARGUMENT, message);
  }

  /** What kind of failure it is. */
  public ErrorCode code() {
    return code;
  }

  /**
   * Where a packer's batch had damaged records, their places in it. The other items were written.
   * It is empty where the whole call failed.
   */
  public List<Integer> failedItems() {
    return Arrays.stream(failedItems).boxed().toList();
  }
}
