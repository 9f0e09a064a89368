package framewell;

import static framewell.Fixture.assertRefused;
import static framewell.Fixture.noise;
import static framewell.Fixture.open;
import static framewell.Fixture.picture;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class LifetimeTest {
  private static final Frame FRAME = picture(Fixture.SMALL, 1);

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void closingARuntimeClosesAllThatCameFromIt() throws IOException {
    Path file = folder.newFile().toPath();
    Framewell framewell = open();
    Engine engine = framewell.load(Path.of("detector.onnx"), Map.of("max_batch", 1));
    Result result = engine.infer(FRAME);
    Packer packer = framewell.packer();
    PackWriter writer = packer.newWriter(file);
    writer.write(FRAME);
    PackReader reader = packer.newReader(file);
    framewell.close();

    List<Runnable> uses = List.of(framewell::memory, framewell::packer, engine::stats,
        ()
            -> engine.infer(FRAME),
        result::findings,
        () -> packer.pack(FRAME), () -> writer.write(FRAME), () -> reader.read(0));
    for (Runnable use : uses) assertRefused(ErrorCode.BAD_HANDLE, "Framewell has been closed", use);
    for (Handle handle : List.of(framewell, engine, result, packer, writer, reader)) {
      assertFalse(handle.isOpen());
      handle.close();
      handle.close();
    }
    assertRefused(ErrorCode.BAD_HANDLE, "Engine has been closed", engine::stats);
    try (Framewell again = open()) {
      assertEquals(Optional.empty(), again.packer().newReader(file).contents().damage());
    }
  }

  @Test
  public void closingUnderOtherThreadsGivesThemAnException() throws Exception {
    Framewell framewell = open();
    Packer packer = framewell.packer();
    var busy = new CountDownLatch(3);
    List<FutureTask<ErrorCode>> workers = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      workers.add(new FutureTask<>(() -> assertThrows(FramewellException.class, () -> {
        for (;; busy.countDown()) packer.pack(FRAME);
      }).code()));
      new Thread(workers.get(i)).start();
    }
    assertTrue(busy.await(5, TimeUnit.MINUTES));
    framewell.close();
    for (var worker : workers) {
      assertTrue(List.of(ErrorCode.BAD_HANDLE, ErrorCode.CANCELLED).contains(worker.get()));
    }
  }

  @Test(timeout = 300_000)
  public void aForgottenRuntimeLivesAsLongAsItsPacker() {
    Packer packer = open().packer();
    long runtime = packer.runtime.id();
    Fixture.collectGarbage();
    assertArrayEquals(FRAME.pixels().toArray(), packer.unpack(Bytes.of(packer.pack(FRAME))));
    packer = null;
    while (Loader.api().fw_runtime_memory(runtime, null, 0, null, null)
        != ErrorCode.BAD_HANDLE.status()) {
      Fixture.collectGarbage();
    }
  }

  @Test
  public void bytesKeepTheirBuffer() {
    Bytes part =
        Bytes.of(ByteBuffer.allocateDirect(1 << 20).put(0, noise(1 << 20, 1))).slice(0, 99);
    Fixture.collectGarbage();
    try (Framewell framewell = open(); Packer packer = framewell.cpuPacker(1)) {
      assertArrayEquals(noise(99, 1), packer.unpack(Bytes.of(packer.pack(part))));
    }
  }

  @Test
  public void anEngineMayStayOpenAtExit() {
    Engine engine = open().load(Path.of("detector.onnx"), Map.of("max_batch", 1));
    assertEquals(2, engine.infer(FRAME).findings().size());
    // The hook keeps it reachable, and the JVM's exit status is the rest of this test.
    Runtime.getRuntime().addShutdownHook(new Thread(engine::stats));
  }
}
