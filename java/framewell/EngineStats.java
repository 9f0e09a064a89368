package framewell;

import java.util.Map;

/**
 * Where an engine runs, and its counts of requests.
 *
 * @param batches how many there have been of each size
 */
public record EngineStats(String backend, String device, int maxBatch, long answered, long failed,
    long inFlight, Map<Integer, Long> batches) {
  static EngineStats of(Json stats) {
    return new EngineStats(stats.get("backend").text(), stats.get("device").text(),
        stats.get("max_batch").int32(), stats.get("answered").int64(), stats.get("failed").int64(),
        stats.get("in_flight").int64(), stats.get("batches").map(Integer::valueOf, Json::int64));
  }
}
