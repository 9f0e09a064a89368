package framewell;

/**
 * A detection, a class, or a line of text. A class's places are all 0.
 *
 * @param classId -1 for a line
 * @param label the class's name, or else its number; empty for a line
 */
public record Finding(int classId, String label, float score, Region.Box box, Region.Quad quad) {
  static Finding of(Structs.Finding found, String label) {
    float[] box = found.box;
    float[] at = found.corners;
    return new Finding(found.class_id, label, found.score,
        new Region.Box(box[0], box[1], box[2], box[3]),
        new Region.Quad(new Region.Point(at[0], at[1]), new Region.Point(at[2], at[3]),
            new Region.Point(at[4], at[5]), new Region.Point(at[6], at[7])));
  }
}
