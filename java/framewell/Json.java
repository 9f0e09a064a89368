package framewell;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Function;

/** A value of the library's JSON: a map, a list, a string, a number, a boolean or null. */
record Json(Object value) {
  Json get(String key) {
    return new Json(((Map<?, ?>) value).get(key));
  }

  <T> List<T> list(Function<Json, T> convert) {
    return ((List<?>) value).stream().map(Json::new).map(convert).toList();
  }

  <K, V> Map<K, V> map(Function<String, K> key, Function<Json, V> convert) {
    Map<K, V> map = new LinkedHashMap<>();
    ((Map<?, ?>) value)
        .forEach((name, one) -> map.put(key.apply((String) name), convert.apply(new Json(one))));
    return Collections.unmodifiableMap(map);
  }

  <T> Optional<T> optional(Function<Json, T> convert) {
    return value == null ? Optional.empty() : Optional.of(convert.apply(this));
  }

  String text() {
    return (String) value;
  }

  <T extends Enum<T>> T constant(Class<T> type) {
    return Enum.valueOf(type, text().toUpperCase(Locale.ROOT));
  }

  boolean bool() {
    return (Boolean) value;
  }

  long int64() {
    return ((Number) value).longValue();
  }

  int int32() {
    return ((Number) value).intValue();
  }

  double float64() {
    return ((Number) value).doubleValue();
  }

  Optional<String> optionalText() {
    return optional(Json::text);
  }

  OptionalLong optionalInt64() {
    return value == null ? OptionalLong.empty() : OptionalLong.of(int64());
  }

  OptionalInt optionalInt32() {
    return value == null ? OptionalInt.empty() : OptionalInt.of(int32());
  }

  OptionalDouble optionalFloat64() {
    return value == null ? OptionalDouble.empty() : OptionalDouble.of(float64());
  }
}
