package framewell;

import java.util.List;
import java.util.Optional;

/**
 * What a model takes and gives.
 *
 * @param head what reads its outputs, such as "yolov8"
 */
public record ModelInfo(String name, List<Port> inputs, List<Port> outputs, Optional<String> head,
    List<String> labels) {
  /** An input or an output. -1 in its shape marks an open axis. */
  public record Port(String name, DataType type, List<Long> shape) {
    static Port of(Json port) {
      return new Port(port.get("name").text(), port.get("type").constant(DataType.class),
          port.get("shape").list(Json::int64));
    }
  }

  static ModelInfo of(Json model) {
    return new ModelInfo(model.get("name").text(), model.get("inputs").list(Port::of),
        model.get("outputs").list(Port::of), model.get("head").optionalText(),
        model.get("labels").list(Json::text));
  }
}
