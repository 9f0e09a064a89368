package framewell;

/** Why a call failed. These are the C interface's statuses, in their order. */
public enum ErrorCode {
  /** A buffer is shorter than its frame, tensor or record needs. */
  TOO_SHORT,
  /** The object has been closed, or its runtime has. */
  BAD_HANDLE,
  INVALID_ARGUMENT,
  INVALID_MODEL,
  UNREADABLE_SOURCE,
  UNSUPPORTED,
  LIMIT_EXCEEDED,
  IO,
  OUT_OF_MEMORY,
  QUEUE_FULL,
  DEADLINE_EXCEEDED,
  /** As when another thread closes the object during the call. */
  CANCELLED,
  DEVICE_UNAVAILABLE,
  DEVICE_LOST,
  INTERNAL,
  DAMAGED_DATA;

  int status() {
    return -1 - ordinal();
  }

  static ErrorCode of(int status) {
    ErrorCode[] codes = values();
    return -status <= codes.length ? codes[-1 - status] : INTERNAL;
  }
}
