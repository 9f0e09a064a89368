package framewell;

import static framewell.Fixture.assertRefused;
import static framewell.Fixture.noise;
import static framewell.Fixture.open;
import static framewell.Fixture.picture;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** It runs in the C locale. */
public class PackFileTest {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();
  private final Framewell framewell = open();
  private final Packer packer = framewell.packer();

  @After
  public void close() {
    framewell.close();
  }

  private Path file(String name) {
    return folder.getRoot().toPath().resolve(Framewell.utf8Path(name));
  }

  @Test
  public void framesBytesAndTagsComeBack() {
    Map<String, String> tags =
        Map.of("place", " Zoë's; \\ \n\t😀 ", "note", "'a';b=\"c\"''", "none", "");
    List<Frame> frames = IntStream.range(0, 4).mapToObj(i -> picture(Fixture.SMALL, i)).toList();
    var options = PackWriter.Options.DEFAULT.withKeyInterval(3).withFrameRate(4).withTags(tags);
    try (PackWriter writer = packer.newWriter(file("a.fwp"), options)) {
      writer.write(frames.get(0));
      writer.write(frames.subList(1, 4));
      writer.write(Bytes.of(noise(33, 1)));
      assertEquals(4 * Fixture.SMALL.bytes() + 33, writer.totals().unpackedBytes());
    }
    PackReader reader = packer.newReader(file("a.fwp"));
    assertEquals(new PackReader.Contents(
                     5, 4, OptionalDouble.of(4), Optional.empty(), tags, Optional.empty()),
        reader.contents());
    int count = 0;
    for (Frame frame : reader.frames()) {
      assertEquals(Fixture.SMALL.withPosition(count, count / 4.0), frame.info());
      assertEquals(count % 3 != 0, reader.describe(count).predicted());
      assertArrayEquals(frames.get(count++).pixels().toArray(), frame.pixels().toArray());
    }
    assertEquals(4, count);
    assertEquals(Fixture.DEVICE.equals("cuda"), reader.totals().onGpu());
    assertTrue(reader.totals().codecMs() > 0);
    assertArrayEquals(noise(33, 1), reader.read(4));
    assertRefused(ErrorCode.TOO_SHORT, "33", () -> reader.read(4, Bytes.of(new byte[32])));
    assertRefused(ErrorCode.INVALID_ARGUMENT, "no record 5", () -> reader.read(5));
    assertRefused(
        ErrorCode.INVALID_ARGUMENT, "no record 5", () -> reader.read(5, Bytes.of(new byte[1])));
  }

  @Test
  public void aCutFileGivesItsWholeFramesAndThenFails() throws IOException {
    try (PackWriter writer = packer.newWriter(file("whole.fwp"))) {
      for (int i = 0; i < 3; i++)
        writer.write(new Frame(Fixture.SMALL, Bytes.of(noise(Fixture.SMALL.bytes(), i))));
    }
    byte[] whole = Files.readAllBytes(file("whole.fwp"));
    Files.write(file("cut.fwp"), Arrays.copyOf(whole, whole.length - 2000));
    PackReader reader = packer.newReader(file("cut.fwp"));
    List<Frame> frames = new ArrayList<>();
    assertRefused(ErrorCode.DAMAGED_DATA, "cut.fwp", () -> reader.frames().forEach(frames::add));
    assertEquals(2, frames.size());
    assertTrue(reader.contents().damage().isPresent());
  }

  @Test
  public void namesKeepTheirBytes() throws IOException {
    Path file = file("é 100%? 😀.fwp");
    packer.newWriter(file).close();
    try (Stream<Path> made = Files.list(file.getParent())) {
      assertEquals(List.of(file), made.toList());
    }
    assertTrue(file.toUri().toString().endsWith("/%C3%A9%20100%25%3F%20%F0%9F%98%80.fwp"));
    assertEquals(0, packer.newReader(file).contents().records());
    assertRefused(ErrorCode.UNREADABLE_SOURCE, "../ñ.fwp",
        () -> packer.newReader(Framewell.utf8Path("../ñ.fwp")));
    Files.delete(file);
  }

  @Test
  public void textThatWouldBeChangedIsRefused() {
    for (var tags : List.of(Map.of("a", "b\0c"), Map.of("a", "\ud83d"), Map.of("a=b", "c"))) {
      assertRefused(ErrorCode.INVALID_ARGUMENT, "",
          () -> packer.newWriter(file("a.fwp"), PackWriter.Options.DEFAULT.withTags(tags)));
    }
    assertFalse(Files.exists(file("a.fwp")));
  }
}
