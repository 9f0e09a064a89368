#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

inline constexpr int request_frames = 8;
inline constexpr int frame_side = 224;
inline constexpr int frame_bytes = frame_side * frame_side * 3;

/// A request's frames, in RGB. Each is unlike the others, and they are the same at every call.
std::vector<std::uint8_t> request_pixels();

/// For each frame, every best score that it was given.
using SeenScores = std::array<std::set<float>, request_frames>;
std::string scores_json(const SeenScores& scores);

/// These two give a line of JSON, with their scores. Each thread has one request at a
/// time, and sends the next at once.
std::string run_in_process(const std::string& model, const std::string& device, double seconds);
std::string run_client(int port, const std::string& model, int connections, double seconds);
