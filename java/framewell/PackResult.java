package framewell;

import java.util.List;

/**
 * What a batch did. Neither time counts the copies of Java's arrays.
 *
 * @param written the bytes of each item's output, not counting a frame's padding
 * @param onGpu where the codec ran
 * @param codecMs on a GPU, by its events
 * @param transferMs to and from the host
 */
public record PackResult(List<Long> written, boolean onGpu, double codecMs, double transferMs) {}
