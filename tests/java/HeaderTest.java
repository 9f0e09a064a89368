package framewell;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertTrue;

import com.sun.jna.Structure;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.Test;

/** Has the C++ compiler compare JNA's layouts, the functions and the enums with framewell.h. */
public class HeaderTest {
  private static final String PRELUDE =
      String.join("\n", "#include <cstddef>", "#include <type_traits>",
          "#include <framewell/framewell.h>", "template <class T> struct as { using java = T; };",
          "template <> struct as<uint64_t> { using java = int64_t; };",
          "template <> struct as<char> { using java = void; };",
          "template <> struct as<fw_error> { using java = void; };",
          "template <class T> using java = typename as<std::remove_const_t<T>>::java;",
          "template <class T> struct as<T*> { using java = ::java<T>*; };",
          "template <class T, size_t N> struct as<T[N]> { using java = ::java<T>*; };",
          // An address travels as a long.
          "template <class C, class J> constexpr bool fits = std::is_same_v<java<C>, J> ||",
          "  (std::is_same_v<C, const void**> && std::is_same_v<J, int64_t*>) ||",
          "  (std::is_convertible_v<void*, C> && std::is_same_v<J, int64_t> && sizeof(C) == 8);",
          "template <class... J, class R, class... C> constexpr bool takes(R (*)(C...)) {",
          "  return (fits<C, J> && ...);", "}\n");

  private static String cType(Class<?> type) {
    if (type == byte[].class) return "void*";
    if (type.isArray()) return cType(type.getComponentType()) + "*";
    if (type == int.class) return "int32_t";
    if (type == long.class) return "int64_t";
    if (type.isPrimitive()) return type.getName();
    return "fw" + type.getSimpleName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
  }

  private static String complaints(List<String> claims) throws Exception {
    Process compiler = new ProcessBuilder(
        "c++", "-std=c++20", "-fsyntax-only", "-xc++", "-I", System.getProperty("include"), "-")
                           .redirectErrorStream(true)
                           .start();
    try (var source = compiler.outputWriter()) {
      source.write(PRELUDE);
      for (String claim : claims) source.write("static_assert(" + claim + ");\n");
    }
    String said = new String(compiler.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    return compiler.waitFor() == 0 ? "" : "failed: " + said;
  }

  @Test
  public void structsHaveTheHeadersSizesOffsetsAndTypes() throws Exception {
    var offsetOf = Structure.class.getDeclaredMethod("fieldOffset", String.class);
    offsetOf.setAccessible(true);
    List<String> claims = new ArrayList<>();
    for (Class<?> type : Structs.class.getDeclaredClasses()) {
      if (type == Structs.Sized.class) continue;
      Structure struct = (Structure) type.getConstructor().newInstance();
      claims.add("sizeof(%s) == %d".formatted(cType(type), struct.size()));
      for (Field field : type.getFields()) {
        if (field.getDeclaringClass() == Structure.class) continue;
        String name = field.getName();
        claims.add(
            "offsetof(%s, %s) == %s".formatted(cType(type), name, offsetOf.invoke(struct, name)));
        claims.add(
            "fits<decltype(%s::%s), %s>".formatted(cType(type), name, cType(field.getType())));
      }
    }
    assertTrue(claims.contains("offsetof(fw_frame_info, location) == 88"));
    assertEquals("", complaints(claims));
  }

  @Test
  public void functionsTakeTheHeadersArguments() throws Exception {
    Function<Class<?>, String> argument =
        type -> cType(type) + (Structure.class.isAssignableFrom(type) ? "*" : "");
    List<String> claims = new ArrayList<>();
    for (var method : Api.class.getDeclaredMethods()) {
      List<String> types = Stream.of(method.getParameterTypes()).map(argument).toList();
      claims.add("takes<%s>(%s)".formatted(String.join(", ", types), method.getName()));
    }
    assertEquals("", complaints(claims));
    assertNotEquals("", complaints(List.of("takes<int32_t, void*>(fw_close)")));
  }

  @Test
  public void constantsHaveTheHeadersValues() throws Exception {
    List<String> claims = new ArrayList<>(
        List.of("FW_OK == " + Api.OK, "FW_TIMEOUT == " + Api.TIMEOUT, "FW_END == " + Api.END,
            "FW_FOREVER == " + Api.FOREVER, "sizeof(fw_error) == " + Api.ERROR_BYTES));
    for (ErrorCode code : ErrorCode.values()) claims.add("FW_" + code + " == " + code.status());
    Map<String, Enum<?>[]> enums = Map.of("FORMAT", PixelFormat.values(), "TYPE", DataType.values(),
        "CODEC", Codec.values(), "MATRIX", FrameInfo.Matrix.values());
    for (String kind : enums.keySet()) {
      for (Enum<?> one : enums.get(kind))
        claims.add("FW_" + kind + "_" + one + " == " + one.ordinal());
    }
    assertEquals("", complaints(claims));
  }
}
