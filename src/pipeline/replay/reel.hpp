#pragma once

#include <list>

#include <framewell/frame.hpp>

#include "pipeline/replay/ring.hpp"

namespace framewell::replay {

/// The frames that one clip wants, and how far its writer has come.
struct Window {
  enum class State {
    open,    ///< It can still be made longer.
    closed,  ///< It has all the frames that it will get, though not yet on the disk.
    lost,    ///< It stays a while, so that a rule does not try again at each frame.
  };

  std::int64_t id = 0;
  ClipOptions options;
  State state = State::open;
  double start = 0;  ///< These three are as Stamp::at.
  double end = 0;
  double open_until = 0;
  std::int64_t moment = 0;  ///< The number of the frame that first asked, and of the last wanted.
  std::int64_t last = -1;
  std::optional<std::int64_t> next;  ///< Unset until its first key frame is packed.
  std::int64_t missed = 0;           ///< That read() has passed over.
  bool reading = false;              ///< Its writer is copying `next` from the ring.
};

/// One source's replay buffer as plain policy: what waits to be packed, what is held, and what the
/// clips want. It has no thread, lock or clock, and touches no pixel.
class Reel {
 public:
  struct Shot : Stamp {
    Frame frame;
    std::int64_t index = 0;
  };

  /// The oldest waiting frame, and its place in the ring.
  struct Task {
    Shot shot;
    Frame previous;  ///< Even for a key frame, so that the task is the last to hold it.
    Record record;
  };

  explicit Reel(const ReplayOptions& options) : options_(options), ring_(options) {}

  /// A file's clips keep all their frames, at the price of its waiting.
  bool is_file = false;

  bool has_place_for(const Frame& frame) const;
  /// Returns false if it is missed, for want of a place.
  bool arrive(const Frame& frame, double time, std::int64_t index);
  const std::deque<Shot>& waiting() const { return waiting_; }
  /// Nothing while clips need the room. One task at a time, which packed() or give_up() ends.
  std::optional<Task> begin(std::int64_t room);
  void packed(Task& task, std::int64_t bytes);
  /// Misses all that wait.
  std::deque<Shot> give_up();

  /// The window that took it in. One with no id is new. A rule's asking joins a lost one too.
  Window& ask(const ClipOptions& options, std::optional<double> time, bool by_rule);
  /// The next record for its writer, who calls advance() once that is copied.
  const Record* read(Window& window);
  void advance(Window& window);
  /// Nothing more will come of read().
  bool is_over(const Window& window) const;
  /// How long after a frame or an asking the source counts as silent, and the window is closed.
  double patience(const Window& window) const;
  void remove(const Window& window);
  void lose(Window& window);
  void close_all();
  int count(Window::State state) const;

  const Ring& ring() const { return ring_; }

 private:
  /// The newest held or waiting frame whose `member` is at most `value`, or null.
  const Stamp* newest_up_to(double Stamp::*member, double value) const;
  Stamp moment_of(std::optional<double> time) const;
  /// How far a frame that is still on its way lies past the latest, or 0.
  double time_until(std::optional<double> time) const;
  void find_start(Window& window) const;
  const Record* next_record(const Window& window) const;
  std::int64_t first_unwritten() const;
  std::int64_t first_indispensable() const;

  ReplayOptions options_;
  Ring ring_;
  Stamp latest_;
  double step_ = 0;
  std::deque<Shot> waiting_;
  Frame previous_;
  std::list<Window> windows_;
};

}  // namespace framewell::replay
