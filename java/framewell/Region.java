package framewell;

import java.util.List;

/** A part of a frame, in its pixels as a viewer shows it. */
public sealed interface Region {
  /** Four, clockwise from the top left of what it shows. */
  List<Point> corners();

  /** A place in a frame. */
  record Point(float x, float y) {}

  /** An upright rectangle. */
  record Box(float left, float top, float right, float bottom) implements Region {
    @Override
    public List<Point> corners() {
      return List.of(new Point(left, top), new Point(right, top), new Point(right, bottom),
          new Point(left, bottom));
    }
  }

  /** Any four corners, such as those of a tilted line of text. */
  record Quad(Point topLeft, Point topRight, Point bottomRight, Point bottomLeft)
      implements Region {
    @Override
    public List<Point> corners() {
      return List.of(topLeft, topRight, bottomRight, bottomLeft);
    }
  }
}
