package framewell;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads only what the library wrote, so it checks nothing. The JDK has no parser of its own. */
final class JsonParser {
  private final String text;
  private int at;

  private JsonParser(String text) {
    this.text = text;
  }

  static Json parse(String text) {
    return new Json(new JsonParser(text).value());
  }

  private Object value() {
    if (take('"')) return string();
    if (take('[')) {
      List<Object> list = new ArrayList<>();
      while (!take(']')) list.add(value());
      return list;
    }
    if (take('{')) {
      Map<Object, Object> map = new LinkedHashMap<>();
      while (!take('}')) map.put(value(), value());
      return map;
    }
    int start = at;
    while (",]} ".indexOf(text.charAt(at)) < 0) at++;
    String word = text.substring(start, at);
    if (word.equals("null")) return null;
    if (word.equals("true") || word.equals("false")) return Boolean.valueOf(word);
    if (word.chars().allMatch(c -> c == '-' || Character.isDigit(c))) return Long.valueOf(word);
    return Double.valueOf(word);
  }

  private boolean take(char wanted) {
    while (",: ".indexOf(text.charAt(at)) >= 0) at++;
    if (text.charAt(at) != wanted) return false;
    at++;
    return true;
  }

  private String string() {
    var string = new StringBuilder();
    for (char next; (next = text.charAt(at++)) != '"';) {
      string.append(next == '\\' ? escaped(text.charAt(at++)) : next);
    }
    return string.toString();
  }

  private char escaped(char letter) {
    if (letter == 'u') {
      at += 4;
      return (char) HexFormat.fromHexDigits(text, at - 4, at);
    }
    int control = "bfnrt".indexOf(letter);
    return control < 0 ? letter : "\b\f\n\r\t".charAt(control);
  }
}
