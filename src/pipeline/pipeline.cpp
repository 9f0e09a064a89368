#include <framewell/pipeline.hpp>

#include "pipeline/pipeline_impl.hpp"

namespace framewell {

Pipeline::Pipeline(const Runtime& runtime, const PipelineSpec& spec, PipelineCallbacks callbacks)
    : impl_(new Impl(runtime, spec, std::move(callbacks)), [](Impl* impl) {
        if (!impl->is_own_thread()) return delete impl;
        // A callback that drops its pipeline would wait for itself.
        impl->stop();
        std::thread([impl] { delete impl; }).detach();
      }) {
  for (const SourceSpec& source : spec.sources) impl_->add_source(source);
}

Pipeline::Pipeline(Pipeline&&) noexcept = default;
Pipeline& Pipeline::operator=(Pipeline&&) noexcept = default;

Pipeline::~Pipeline() {
  // First, since the last callbacks may still call it.
  if (impl_) impl_->stop();
}

void Pipeline::add_source(const SourceSpec& source) { impl_->add_source(source); }

void Pipeline::remove_source(const std::string& name) { impl_->remove_source(name); }

bool Pipeline::feed(const std::string& source, const Frame& frame, std::optional<double> time) {
  return impl_->feed(source, frame, time);
}

std::optional<std::int64_t> Pipeline::save_clip(const std::string& source,
                                                const ClipOptions& options,
                                                std::optional<double> time) {
  return impl_->save_clip(source, options, time);
}

Engine Pipeline::engine(const std::string& model) const { return impl_->engine(model); }

bool Pipeline::wait(std::optional<std::chrono::nanoseconds> longest) {
  return impl_->wait(longest);
}

void Pipeline::stop() { impl_->stop(); }

}  // namespace framewell
