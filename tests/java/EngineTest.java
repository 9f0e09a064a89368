package framewell;

import static framewell.Fixture.assertRefused;
import static framewell.Fixture.open;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.After;
import org.junit.Test;

public class EngineTest {
  private static final Map<String, Object> SINGLY = Map.of("max_batch", 1);
  private static final Frame RED =
      Frame.of(PixelFormat.RGB, 32, 32, Bytes.of(Fixture.solid(255, 0, 0)));

  private final Framewell framewell = open();

  @After
  public void close() {
    framewell.close();
  }

  @Test
  public void findingsFollowTheSettings() throws InterruptedException {
    Engine engine = framewell.load(Path.of("detector.onnx"), SINGLY);
    Result result = engine.submit(RED);
    assertTrue(result.await(Duration.ofSeconds(Long.MAX_VALUE)));
    List<Finding> found = result.findings();
    assertEquals(List.of("cat", "dog"), found.stream().map(Finding::label).toList());
    assertEquals(0.9, found.get(0).score(), 0.001);
    assertEquals(new Region.Box(4, 12, 12, 20), found.get(0).box());
    assertEquals(found.get(0).box().corners(), found.get(0).quad().corners());
    assertTrue(result.toJson().startsWith("{\"detections\":[{\"label\":\"cat\""));
    assertEquals(1, result.timing().batch());
    assertTrue(result.timing().totalMs() >= result.timing().networkMs());
    assertEquals(0, result.embedding().length);

    assertEquals(found.subList(1, 2),
        engine.infer(RED, Map.of("classes", List.of(1, 2), "conf", 1e-4)).findings());
    assertEquals(List.of(), engine.infer(RED, Map.of("conf", 0.95f)).findings());
    assertRefused(ErrorCode.INVALID_ARGUMENT, "cnof", () -> engine.infer(RED, Map.of("cnof", 1)));
    assertEquals(Map.of(1, 3L), engine.stats().batches());
  }

  @Test
  public void aSettingMayBeAnArray() {
    Engine engine = framewell.load(Path.of("detector.onnx"), SINGLY);
    List<Finding> found = engine.infer(RED, Map.of("classes", new int[] {1, 2})).findings();
    assertEquals(List.of("dog"), found.stream().map(Finding::label).toList());
    assertRefused(ErrorCode.INVALID_ARGUMENT, "classes = a",
        () -> engine.infer(RED, Map.of("classes", List.of(Path.of("a")))));
  }

  @Test
  public void threadsGetTheirOwnAnswersAndMayOverwriteTheirFrames() {
    Engine engine = framewell.load(Path.of("meter.onnx"), Map.of("head", "raw", "max_batch", 2));
    IntStream.range(0, 64).parallel().forEach(red -> {
      ByteBuffer pixels =
          ByteBuffer.allocateDirect(32 * 32 * 3).put(0, Fixture.solid(red * 4, 0, 255));
      try (Result result = engine.submit(Frame.of(PixelFormat.RGB, 32, 32, Bytes.of(pixels)))) {
        pixels.put(0, Fixture.solid(9, 9, 9));
        assertArrayEquals(
            new float[] {red * 4 / 255f, 0, 1}, result.output("colour").toFloats(), 0.003f);
      }
    });
    assertEquals(64, engine.stats().answered());
  }

  @Test
  public void regionsAreAnsweredInOrder() {
    byte[] pixels = ByteBuffer.allocate(32 * 64 * 3)
                        .put(Fixture.solid(255, 0, 0))
                        .put(Fixture.solid(0, 0, 255))
                        .array();
    Frame frame = Frame.of(PixelFormat.RGB, 32, 64, Bytes.of(pixels));
    Engine engine = framewell.load(Path.of("meter.onnx"),
        Map.of("head", "embedding", "max_batch", 1, "mean", 0, "std", List.of(1, 1, 1)));
    Region top = new Region.Box(4, 4, 28, 28);
    List<Region.Point> at = new Region.Box(4, 36, 28, 60).corners();
    Region turned = new Region.Quad(at.get(1), at.get(2), at.get(3), at.get(0));
    List<Result> results = engine.submit(frame, List.of(turned, top), Map.of());
    assertArrayEquals(new float[] {0, 0, 1}, results.get(0).embedding(), 0.003f);
    assertArrayEquals(new float[] {1, 0, 0}, results.get(1).embedding(), 0.003f);
    assertArrayEquals(new float[] {1, 0, 0},
        engine.submit(frame, List.of(top), Map.of()).get(0).embedding(), 0.003f);
    assertEquals(List.of(), engine.submit(frame, List.of(), Map.of()));
  }

  @Test
  public void textIsReadAsUtf8() {
    Frame green = Frame.of(PixelFormat.RGB, 32, 32, Bytes.of(Fixture.solid(0, 200, 0)));
    assertEquals("é", framewell.load(Path.of("reader.onnx"), SINGLY).infer(green).reading().text());
  }

  @Test
  public void tensorsPassByNameAndAReloadTakesOver() {
    Engine engine = framewell.load(Path.of("relu.onnx"), SINGLY);
    var x = new ModelInfo.Port("x", DataType.FLOAT32, List.of(-1L, 3L));
    assertEquals(List.of(x), engine.info().inputs());
    Tensor y = engine.submit(Map.of("x", Tensor.of(new float[] {-1, 2, 0.5f}, 1, 3)), Map.of())
                   .output("y");
    assertEquals(List.of(1L, 3L), y.shape());
    assertArrayEquals(new float[] {0, 2, 0.5f}, y.toFloats(), 0);
    Tensor cut = Tensor.of(DataType.FLOAT32, Bytes.of(new byte[11]), 1, 3);
    assertRefused(
        ErrorCode.TOO_SHORT, "12 are needed", () -> engine.submit(Map.of("x", cut), Map.of()));
    Result misnamed = engine.submit(Map.of("z", y), Map.of());
    assertRefused(ErrorCode.INVALID_ARGUMENT, "", () -> misnamed.output("y"));

    assertThrows(FramewellException.class, () -> engine.reload(Path.of("absent.onnx")));
    engine.reload(Path.of("detector.onnx"));
    assertEquals(List.of("cat", "dog", "traffic light"), engine.info().labels());
    assertEquals(1, engine.stats().maxBatch());
  }

  @Test
  public void theLedgerNamesTheModel() {
    Engine engine =
        framewell.load(Path.of("detector.onnx"), Map.of("name", "porte d'entrée", "max_batch", 1));
    engine.infer(RED).close();
    MemoryReport memory = framewell.memory();
    assertTrue(memory.toString(),
        memory.accounts().stream().anyMatch(
            account -> account.owner().equals("porte d'entrée") && account.use().peakBytes() > 0));
    for (MemoryReport.Account account : memory.accounts()) {
      if (account.kind() == MemoryReport.Kind.PINNED) continue;
      assertEquals(account.kind() == MemoryReport.Kind.GPU, account.gpu().isPresent());
    }
    assertEquals(Fixture.DEVICE.equals("cuda"), memory.gpu().bytes() > 0);
    assertTrue(framewell.healthJson().contains("porte d'entrée"));
  }
}
