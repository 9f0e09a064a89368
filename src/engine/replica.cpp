#include "engine/replica.hpp"

#include "core/fail.hpp"
#include "warp/correction.hpp"

namespace framewell {
namespace {

/// Each compilation uses all cores. There are several so that a quick one can pass a slow one.
constexpr int compilers = 4;

}  // namespace

Replica::Replica(const Model& model, const ModelOptions& options, const Venue& venue,
                 const Reporting& reporting)
    : info_(reporting.info),
      head_(model.vision ? model.vision->head : HeadSpec{}),
      batch_of_one_(model.batch_of_one),
      venue_(venue),
      ranges_(model.ranges),
      intake_(std::make_shared<Intake>(venue.backend->device(), venue.other_gpus, info_->name)),
      programs_(std::make_shared<Programs>(model, options, venue.backend, slots,
                                           std::shared_ptr<Transfer>(intake_, &intake_->transfer()),
                                           reporting.log)),
      dispatcher_(std::make_shared<Dispatcher>(options.max_queue, venue.admission, reporting)),
      workers_(dispatcher_, is_concrete(shapes_of(info_->inputs)) ? 0 : compilers,
               venue.backend->device()->surroundings().cpus) {}

Tensor Replica::prepare(const Frame& frame, const std::optional<Quad>& part,
                        const Correction& correction) {
  const Region region = region_of(frame, part, correction);
  const Route route = programs_->compile(programs_->need_of(shown_size(frame, region)));
  return route.program->executable->prepare(intake_->take(frame, Loan::until_released), region);
}

void Replica::add_stats(EngineStats& stats) const {
  programs_->add_stats(stats);
  dispatcher_->add_stats(stats);
}

bool Replica::accept(const RequestPtr& request, Picture& picture, const std::optional<Quad>& part) {
  try {
    request->region = region_of(picture.given, part, request->options.correction);
    Need need = programs_->need_of(shown_size(picture.given, request->region));
    check_request(head_, request->options);
    dispatcher_->admit(*request);
    if (picture.taken_by != intake_.get()) {
      picture.taken = intake_->take(picture.given, loan_for(*request, picture.loan));
      picture.taken_by = intake_.get();
    }
    request->frame = picture.taken;
    find_program(*request, std::move(need));
    return true;
  } catch (...) {
    dispatcher_->refuse(request, current_error());
    return false;
  }
}

bool Replica::accept(const RequestPtr& request, const NamedTensors& inputs, Loan loan) {
  try {
    const std::vector<Tensor> tensors = match_inputs(info_->inputs, inputs, batch_of_one_);
    Need need{shapes_of(tensors)};
    ranges_.check(need.inputs);
    dispatcher_->admit(*request);
    for (const Tensor& tensor : tensors) {
      request->tensors.push_back(intake_->take(tensor, loan_for(*request, loan)));
    }
    find_program(*request, std::move(need));
    return true;
  } catch (...) {
    dispatcher_->refuse(request, current_error());
    return false;
  }
}

// A request may be answered while its batch still reads its input: by its deadline, or by the loss
// of a GPU, which does not stop a back end that reads on the host.
Loan Replica::loan_for(const Request& request, Loan offered) const {
  const bool outlives_gpu = venue_.backend->device()->gpu() != venue_.admission->device().gpu();
  return request.deadline || outlives_gpu ? Loan::for_this_call : offered;
}

Region Replica::region_of(const Frame& frame, std::optional<Quad> part,
                          const Correction& correction) const {
  if (!info_->input) throw Error(ErrorCode::invalid_argument, info_->why_no_frames);
  check_not_empty(frame);
  if (part) check_region(frame, *part);
  if (part && info_->input->resize == Resize::fit_height) part = as_line(*part);
  return corrected_region(frame, correction, part);
}

void Replica::find_program(Request& request, Need need) {
  if (std::optional<Route> route = programs_->find(need)) {
    request.program = std::move(route->program);
    request.jobs = route->jobs;
  } else {
    request.need = std::move(need);
    request.compile = std::bind_front(&Programs::compile, programs_);
  }
}

}  // namespace framewell
