#include "cli/run/recorder.hpp"

#include <algorithm>

#include <framewell/json.hpp>

namespace framewell::cli {
namespace {

std::filesystem::path out_path(const RunOptions& options) {
  return options.out == "-" ? "" : options.out;
}

}  // namespace

Recorder::Recorder(const Plan& plan, const RunOptions& options, Runtime runtime, Scoreboard& board,
                   Console& console)
    : plan_(plan),
      options_(options),
      runtime_(std::move(runtime)),
      board_(board),
      console_(console),
      gate_(plan, board),
      sources_(plan.sources.size()) {
  kept_.add(plan.file);
  for (const auto& [name, model] : plan.pipeline.models) {
    kept_.add(model.path);
    kept_.add(model.options.labels);
  }
  for (const auto& [spec, label] : plan.sources) {
    kept_.add(spec.location);
    sources_[places_.size()].label = label;
    places_.emplace(spec.name, places_.size());
  }
  if (const auto out = out_path(options);
      kept_.contains(out) && std::filesystem::is_regular_file(out)) {
    refuse("--out {} would write over an input; name another file", out.string());
  }
}

void Recorder::open(const Pipeline& pipeline) {
  if (!options_.annotate.empty()) make_folder(options_.annotate);
  if (!options_.save_input.empty()) {
    make_folder(options_.save_input);
    engine_ = pipeline.engine(plan_.pipeline.stages.at(0).model);
  }
  on_terminal_ = output_.emplace(out_path(options_)).is_terminal();
  kept_.add(out_path(options_));
  const std::vector<std::string> names = output_names(plan_, options_, kept_);
  for (std::size_t index = 0; index < names.size(); ++index)
    sources_[index].file_name = names[index];
}

PipelineCallbacks Recorder::callbacks() {
  const auto guarded = [this](const auto& step) {
    try {
      step();
    } catch (const std::exception&) {
      board_.abandon(caught_error());
    }
  };
  return {
      .on_result =
          [this, guarded](const FrameResult& frame) {
            guarded([&] { record(places_.at(frame.source), frame); });
          },
      .on_open =
          [this](const std::string& name, const SourceInfo& info) {
            Channel& source = sources_[places_.at(name)];
            if (!source.files) source.files.emplace(options_, kept_, source.file_name, info);
            gate_.settle(places_.at(name));
            board_.source_opened(places_.at(name), info);
          },
      .on_error = [this](const std::string& name,
                         const Error& error) { board_.reading_failed(places_.at(name), error); },
      .on_end =
          [this, guarded](const std::string& name) {
            Channel& source = sources_[places_.at(name)];
            if (source.files) guarded([&] { source.files->close(); });
            source.files.reset();
            gate_.settle(places_.at(name));
            board_.source_ended(places_.at(name));
          },
      .on_clip = [this](const Clip& clip) { board_.clip_ended(clip); }};
}

void Recorder::record(std::size_t source, const FrameResult& frame) {
  report_failures(source, frame.stages);
  const auto failed = [](const StageResult& stage) { return stage.result.error.has_value(); };
  if (board_.abandoned() || std::all_of(frame.stages.begin(), frame.stages.end(), failed)) return;
  if ((!options_.annotate.empty() || engine_) && !gate_.wait()) return;
  // A frame's files come first, so that whoever reads its line can open them.
  Channel& channel = sources_[source];
  if (!options_.annotate.empty()) channel.files->annotate(runtime_, frame);
  if (engine_)
    channel.files->save_input(*engine_, frame.picture, plan_.sources[source].spec.correction);
  const FrameJsonOptions form{.name_stages = !plan_.file.empty(), .source = channel.label};
  if (!write(to_json(frame, form) + '\n')) return board_.abandon(std::nullopt);
  board_.count_frame(source, frame);
}

void Recorder::report_failures(std::size_t source, const std::vector<StageResult>& stages) {
  for (const StageResult& stage : stages) {
    if (stage.result.error) board_.inference_failed(source, *stage.result.error);
    for (const std::vector<StageResult>& later : stage.parts) report_failures(source, later);
  }
}

bool Recorder::write(std::string_view line) {
  const std::lock_guard lock(output_mutex_);
  if (!on_terminal_) return output_->write(line);
  console_.above_progress([&] { output_->write(line); });
  return true;
}

}  // namespace framewell::cli
