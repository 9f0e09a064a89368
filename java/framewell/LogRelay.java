package framewell;

import java.util.Locale;

/** Hands a runtime's log to Java's, from a thread that ends with the runtime. */
final class LogRelay {
  private static final System.Logger LOGGER = System.getLogger("framewell");

  private final long runtime;
  private final Thread thread = new Thread(() -> relay(Api.FOREVER), "framewell-log");

  LogRelay(long runtime) {
    this.runtime = runtime;
    thread.setDaemon(true);
    thread.start();
  }

  /** Loses no line, even if the program then exits at once. */
  void closeRuntime(long id) {
    try {
      relay(0);
    } finally {
      Handle.release(id);
    }
    try {
      if (Thread.currentThread() != thread) thread.join();
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
    }
  }

  private void relay(long timeoutMs) {
    try (var call = new Call()) {
      Call.TextSource next = (text, room, size,
          error) -> call.api.fw_runtime_poll_log(runtime, timeoutMs, text, room, size, null, error);
      for (String line; !(line = call.text(next)).isEmpty();) {
        String[] parts = line.split(": ", 2);
        LOGGER.log(System.Logger.Level.valueOf(parts[0].toUpperCase(Locale.ROOT)), parts[1]);
      }
    } catch (FramewellException failure) {
      if (failure.code() != ErrorCode.CANCELLED && failure.code() != ErrorCode.BAD_HANDLE) {
        throw failure;
      }
    }
  }
}
