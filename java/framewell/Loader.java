package framewell;

import com.sun.jna.Library;
import com.sun.jna.Native;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.Map;
import java.util.Objects;

/** Finds the native library at its first use. After a failure, the next use tries again. */
final class Loader {
  private static final String PROPERTY = "framewell.library";
  private static final String SONAME = "libframewell.so.0";
  // JNA's default would also offer the library's FFmpeg and protobuf to every later library.
  private static final int RTLD_LAZY = 1;

  private static volatile Api api;

  private Loader() {}

  static Api api() {
    Api loaded = api;
    return loaded != null ? loaded : load();
  }

  private static synchronized Api load() {
    if (api != null) return api;
    String name = Objects.requireNonNullElseGet(System.getProperty(PROPERTY), Loader::installed);
    try {
      Api loaded = Native.load(name, Api.class, Map.of(Library.OPTION_OPEN_FLAGS, RTLD_LAZY));
      loaded.fw_version(); // Any other library fails here.
      api = loaded;
      return loaded;
    } catch (UnsatisfiedLinkError cause) {
      throw new FramewellException(ErrorCode.UNSUPPORTED,
          "cannot load " + name + "; install Framewell, or give the library's path with -D"
              + PROPERTY + "=FILE. " + cause.getMessage());
    }
  }

  /** The library of the tree that has this jar in share/java, or else a name to search for. */
  private static String installed() {
    CodeSource jar = Loader.class.getProtectionDomain().getCodeSource();
    if (jar == null || jar.getLocation() == null) return SONAME;
    try {
      URI location = jar.getLocation().toURI();
      if (!"file".equals(location.getScheme())) return SONAME;
      Path library = Path.of(location).resolveSibling("../../lib/" + SONAME);
      return Files.exists(library) ? library.toString() : SONAME;
    } catch (URISyntaxException notAFile) {
      return SONAME;
    }
  }
}
