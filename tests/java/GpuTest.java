package framewell;

import static framewell.Fixture.assertRefused;
import static framewell.Fixture.open;
import static framewell.Fixture.picture;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** GPU addresses. Each input is late on its stream, so work that did not wait would read zeros. */
public class GpuTest {
  private static final FrameInfo INFO = FrameInfo.of(PixelFormat.NV12, 640, 360);

  @Rule public final TemporaryFolder folder = new TemporaryFolder();
  private final Framewell framewell = open();
  private final Cuda cuda = new Cuda();

  @After
  public void close() {
    framewell.close();
    cuda.close();
  }

  @Test
  public void aBatchGoesFromGpuToGpuAtOffsetsPastFourGibibytes() {
    byte[] pixels = picture(INFO, 1).pixels().toArray();
    Packer packer = framewell.packer();
    long room = PackOptions.DEFAULT.bound(INFO);
    Bytes all = cuda.allocate((4L << 30) + room);
    Bytes near = all.slice(0, room);
    Bytes far = all.slice(4L << 30, room);
    Bytes output = cuda.allocate(INFO.bytes());
    // The first call loads kernels and allocates, which may wait for every stream.
    for (int round = 0; round < 2; round++) {
      Frame frame = new Frame(INFO, cuda.late(pixels));
      PackResult packed = packer.pack(
          List.of(PackItem.of(frame, near), PackItem.of(frame, far)), PackOptions.DEFAULT);
      assertTrue(packed.toString(), packed.onGpu() && packed.codecMs() > 0);
    }
    assertEquals(Optional.of(INFO), packer.describe(far).frame());
    packer.unpack(List.of(PackItem.of(new Frame(INFO, output), far)), Codec.FRAME);
    assertArrayEquals(pixels, cuda.download(output));
    assertArrayEquals(pixels, framewell.cpuPacker(1).unpack(Bytes.of(cuda.download(far))));
  }

  @Test
  public void recordsAndFilesAreMadeOfGpuMemory() throws IOException {
    byte[] pixels = picture(INFO, 2).pixels().toArray();
    Packer packer = framewell.packer();
    assertArrayEquals(pixels, packer.unpack(Bytes.of(packer.pack(cuda.late(pixels)))));
    assertArrayEquals(pixels, packer.unpack(cuda.late(packer.pack(picture(INFO, 2)))));
    Path file = folder.newFile().toPath();
    try (PackWriter writer = packer.newWriter(file)) {
      writer.write(new Frame(INFO, cuda.late(pixels)));
      writer.write(cuda.late(pixels));
    }
    PackReader reader = packer.newReader(file);
    for (int position = 0; position < 2; position++)
      assertArrayEquals(pixels, reader.read(position));
  }

  @Test
  public void aQueuedRequestKeepsItsFramesOwner() {
    Engine engine = framewell.load(Path.of("meter.onnx"), Map.of("head", "raw", "max_batch", 1));
    Object owner = new Object();
    var watch = new WeakReference<>(owner);
    Result result = engine.submit(
        Frame.of(PixelFormat.RGB, 32, 32, cuda.late(Fixture.solid(255, 0, 51)).ownedBy(owner)));
    owner = null;
    Fixture.collectGarbage();
    assertNotNull(watch.get());
    assertArrayEquals(new float[] {1, 0, 0.2f}, result.output("colour").toFloats(), 0.003f);
  }

  @Test
  public void tensorsStayOnTheGpu() {
    Engine engine = framewell.load(Path.of("relu.onnx"), Map.of("max_batch", 1));
    Bytes late = cuda.late(Tensor.of(new float[] {-1, 2, 0.5f}, 3).data().toArray());
    Result result = engine.submit(
        Map.of("x", Tensor.of(DataType.FLOAT32, late, 1, 3)), Map.of("gpu_outputs", true));
    Tensor y = result.output("y");
    assertEquals(OptionalInt.of(0), y.data().gpu());
    assertArrayEquals(new float[] {0, 2, 0.5f},
        engine.submit(Map.of("x", y), Map.of()).output("y").toFloats(), 0);
    assertArrayEquals(
        Tensor.of(new float[] {0, 2, 0.5f}, 3).data().toArray(), cuda.download(y.data()));
    result.close();
    assertRefused(ErrorCode.BAD_HANDLE, "Result has been closed",
        () -> engine.submit(Map.of("x", y), Map.of()));
  }

  @Test
  public void theMemoryReportCountsThePacker() {
    framewell.packer().pack(picture(INFO, 1));
    OwnMemory memory = OwnMemory.report().get(0);
    assertTrue(memory.toString(),
        memory.accounts().stream().anyMatch(account -> account.owner().equals("codec")));
    assertFalse(OwnMemory.tables().isEmpty());
    OwnMemory.trim();
    assertRefused(ErrorCode.INVALID_ARGUMENT, "", OwnMemory::releaseGpus);
    try (Monitor monitor = Monitor.open()) {
      assertTrue(monitor.snapshot().gpus().get(0).memory().used().orElseThrow() > memory.buffers());
    }
  }
}
