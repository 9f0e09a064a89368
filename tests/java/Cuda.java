package framewell;

import static org.junit.Assert.assertEquals;

import com.sun.jna.NativeLibrary;
import java.util.ArrayList;
import java.util.List;

/**
 * A stream and memory of the first GPU, straight from the driver, as another library's would be.
 */
final class Cuda implements AutoCloseable {
  private static final int NON_BLOCKING = 1;

  private final NativeLibrary driver = NativeLibrary.getInstance("libcuda.so.1");
  private final List<Long> blocks = new ArrayList<>();
  private final long[] stream = {0};

  Cuda() {
    long[] context = {0};
    call("cuInit", 0);
    call("cuDevicePrimaryCtxRetain", context, 0);
    call("cuCtxSetCurrent", context[0]);
    call("cuStreamCreate", stream, NON_BLOCKING);
  }

  Bytes allocate(long size) {
    long[] address = {0};
    call("cuMemAlloc_v2", address, size);
    blocks.add(address[0]);
    return Bytes.onGpu(0, address[0], size, stream[0]);
  }

  /** Zeros, which the stream replaces with the contents only after a stall. */
  Bytes late(byte[] contents) {
    long size = contents.length;
    Bytes source = allocate(size);
    Bytes target = allocate(size);
    call("cuMemcpyHtoD_v2", source.address(), contents, size);
    call("cuMemsetD8_v2", target.address(), (byte) 0, size);
    call("cuCtxSynchronize");
    call("cuLaunchHostFunc", stream[0], NativeLibrary.getInstance("c").getFunction("usleep"),
        300_000L);
    call("cuMemcpyDtoDAsync_v2", target.address(), source.address(), size, stream[0]);
    return target;
  }

  byte[] download(Bytes bytes) {
    byte[] contents = new byte[(int) bytes.size()];
    call("cuMemcpyDtoH_v2", contents, bytes.address(), bytes.size());
    return contents;
  }

  private void call(String function, Object... arguments) {
    assertEquals(function, 0, driver.getFunction(function).invokeInt(arguments));
  }

  @Override
  public void close() {
    call("cuStreamSynchronize", stream[0]);
    for (long block : blocks) call("cuMemFree_v2", block);
    call("cuStreamDestroy_v2", stream[0]);
    call("cuDevicePrimaryCtxRelease_v2", 0);
  }
}
