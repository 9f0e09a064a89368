package framewell;

import java.lang.ref.Cleaner;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;

/**
 * Something that holds native resources until it is closed. Closing twice does nothing, and any
 * other use after it fails with {@link ErrorCode#BAD_HANDLE}. The garbage collector closes one that
 * is forgotten, but it does not know how much memory that holds.
 */
public abstract class Handle implements AutoCloseable {
  private static final Cleaner CLEANER = Cleaner.create();
  private static final long WAIT_SLICE_MS = 50;

  private final long id;
  /** Kept reachable, since its end would close this one. */
  private final Handle parent;
  private final Cleaner.Cleanable cleanable;
  private volatile boolean closed;

  Handle(Handle parent, long id) {
    this(parent, id, Handle::release);
  }

  /** {@code release} runs once, and must not refer to this object. */
  Handle(Handle parent, long id, LongConsumer release) {
    this.parent = parent;
    this.id = id;
    cleanable = CLEANER.register(this, () -> release.accept(id));
  }

  /** It can only fail because the runtime has closed the handle already. */
  static void release(long id) {
    Loader.api().fw_close(id, null);
  }

  /** Tries in slices, since an interrupt does not end a native wait. */
  static boolean waitFor(Duration timeout, LongPredicate within) throws InterruptedException {
    long start = System.nanoTime();
    long nanos = Math.max(0, TimeUnit.NANOSECONDS.convert(timeout));
    for (long left = nanos;;) {
      if (Thread.interrupted()) throw new InterruptedException();
      if (within.test(left == 0 ? 0 : Math.min(WAIT_SLICE_MS, left / 1_000_000 + 1))) return true;
      left = nanos - (System.nanoTime() - start);
      if (left <= 0) return false;
    }
  }

  /** False once this or its runtime has been closed. */
  public final boolean isOpen() {
    return !closed && !root().closed;
  }

  private Handle root() {
    return parent == null ? this : parent.root();
  }

  final long id() {
    if (isOpen()) return id;
    throw new FramewellException(ErrorCode.BAD_HANDLE,
        "the " + (closed ? this : root()).getClass().getSimpleName() + " has been closed");
  }

  /** Lets other threads' calls on it return, and frees it. */
  @Override
  public void close() {
    closed = true;
    cleanable.clean();
  }
}
