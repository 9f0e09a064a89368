package framewell;

import java.io.ByteArrayOutputStream;
import java.lang.reflect.Array;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** Texts and paths as the C interface takes them, with no part for the locale. */
final class Text {
  private static final Path ROOT = Path.of("/");

  private Text() {}

  static String decode(byte[] text) {
    int length = 0;
    while (length < text.length && text[length] != 0) length++;
    return new String(text, 0, length, StandardCharsets.UTF_8);
  }

  static byte[] encode(String text) {
    return terminated(utf8(text));
  }

  static byte[] encode(Path path) {
    return terminated(bytesOf(path));
  }

  static byte[] encode(Map<String, ?> settings) {
    var text = new ByteArrayOutputStream();
    settings.forEach((key, value) -> {
      if (!key.equals(key.strip()) || key.chars().anyMatch(c -> "=;\n".indexOf(c) >= 0)) {
        throw FramewellException.invalid(
            "the key '" + key + "' has =, ;, a line end or outer blanks");
      }
      text.writeBytes(utf8(key + "="));
      text.writeBytes(quoted(value instanceof Path path ? bytesOf(path) : utf8(word(value))));
      text.write('\n');
    });
    return terminated(text.toByteArray());
  }

  static Path utf8Path(String name) {
    Path path = Path.of(name.startsWith("/") ? "/" : "");
    for (String part : name.split("/")) {
      if (part.isEmpty()) continue;
      String escaped = HexFormat.of().withPrefix("%").formatHex(utf8(part));
      path = path.resolve(Path.of(URI.create("file:///" + escaped)).getFileName());
    }
    return path;
  }

  /** A path holds the system's bytes. Its string may lose them, but its URI does not. */
  private static byte[] bytesOf(Path path) {
    if (path.getFileSystem() != ROOT.getFileSystem()) {
      throw FramewellException.invalid(path.toUri() + " is not in the system's own file system");
    }
    String escaped = ROOT.resolve(path).toUri().getRawPath();
    int end =
        escaped.length() > 1 && escaped.endsWith("/") ? escaped.length() - 1 : escaped.length();
    var bytes = new ByteArrayOutputStream();
    for (int at = path.isAbsolute() ? 0 : 1; at < end; at++) {
      if (escaped.charAt(at) == '%') {
        bytes.write(HexFormat.fromHexDigits(escaped, at + 1, at + 3));
        at += 2;
      } else {
        bytes.write(escaped.charAt(at));
      }
    }
    return bytes.toByteArray();
  }

  private static String word(Object value) {
    if (value.getClass().isArray()) {
      return word(
          IntStream.range(0, Array.getLength(value)).mapToObj(i -> Array.get(value, i)).toList());
    }
    // A path is an endless Iterable, as each of its names is a path.
    if (value instanceof Path || !(value instanceof Iterable<?> values)) return value.toString();
    var words = new StringJoiner(",");
    for (Object one : values) words.add(word(one));
    return words.toString();
  }

  private static byte[] quoted(byte[] value) {
    String text = new String(value, StandardCharsets.ISO_8859_1);
    return ("'" + text.replace("'", "''") + "'").getBytes(StandardCharsets.ISO_8859_1);
  }

  private static byte[] utf8(String text) {
    if (text.indexOf(0) >= 0 || !StandardCharsets.UTF_8.newEncoder().canEncode(text)) {
      throw FramewellException.invalid("a text holds U+0000 or half of a surrogate pair");
    }
    return text.getBytes(StandardCharsets.UTF_8);
  }

  private static byte[] terminated(byte[] bytes) {
    return Arrays.copyOf(bytes, bytes.length + 1);
  }
}
