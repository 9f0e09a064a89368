#include "pipeline/cascade.hpp"

#include <algorithm>

#include "pipeline/assemble.hpp"
#include "pipeline/check_spec.hpp"

namespace framewell::pipeline {

Cascade::Cascade(const Plan& plan, const SourceSpec& source) {
  const std::string name = name_of(source);
  for (const StageSpec& stage : plan.stages) {
    const auto parent = std::ranges::find_if(
        steps_, [&](const Step& step) { return step.stage().name == stage.from; });
    const bool regions = !stage.from.empty();
    if (!takes(stage, name) || (regions && parent == steps_.end())) continue;
    parents_.push_back(regions ? std::optional<int>(parent - steps_.begin()) : std::nullopt);

    const Need need{plan.model_index(stage.model), regions};
    need_of_.push_back(static_cast<int>(std::ranges::find(needs_, need) - needs_.begin()));
    if (need_of_.back() == std::ssize(needs_)) needs_.push_back(need);
    steps_.emplace_back(stage, source, plan.models[need.model].info);
  }
  settled_.resize(steps_.size());
}

void Cascade::start(JobPtr job, Progress& progress) {
  job->runs.resize(steps_.size());
  for (int step = 0; step < std::ssize(steps_); ++step) {
    if (!parents_[step]) begin(*job, step, progress);
  }
  jobs_.push_back(std::move(job));
}

void Cascade::begin(Job& job, int step, Progress& progress) {
  Run& run = job.runs[step];
  steps_[step].fill(run, job.result.picture.frame,
                    parents_[step] ? &job.runs[*parents_[step]] : nullptr);
  run.unanswered = static_cast<int>(run.items.size());
  if (run.items.empty()) return;
  progress.orders.push_back(
      {&job, step, needs_[need_of_[step]].model, 0, *run.unanswered, steps_[step].question()});
}

void Cascade::take(Answer answer, Progress& progress) {
  Order& order = answer.order;
  if (!steps_[order.step].accept(answer)) {
    order.question = steps_[order.step].question();
    return progress.orders.push_back(std::move(order));
  }
  Run& run = order.job->runs[order.step];
  for (int i = 0; i < order.count; ++i) {
    const Timing& timing = answer.results[i].timing;
    if (!answer.results[i].error && timing.batch > 0) {
      progress.costs.push_back({order.job->rooms[need_of_[order.step]], timing.batch,
                                timing.prepare_ms + timing.network_ms + timing.head_ms});
    }
    run.items[order.first + i].output.result = std::move(answer.results[i]);
  }
  *run.unanswered -= order.count;

  for (int step = order.step; step < std::ssize(steps_); ++step) {
    std::size_t& next = settled_[step];
    for (; next < jobs_.size() && jobs_[next]->runs[step].unanswered == 0; ++next) {
      settle(*jobs_[next], step, progress);
    }
  }
  while (std::ranges::min(settled_) > 0) {
    for (std::size_t& count : settled_) --count;
    assemble(*jobs_.front(), parents_);
    progress.finished.push_back(std::move(jobs_.front()));
    jobs_.pop_front();
  }
}

void Cascade::settle(Job& job, int step, Progress& progress) {
  Run& run = job.runs[step];
  run.settled = true;
  const std::vector<std::int64_t> forgotten = steps_[step].track(run, job.time);
  for (int later = step + 1; later < std::ssize(steps_); ++later) {
    if (parents_[later] != step) continue;
    for (Item& item : run.items) {
      const Result& result = item.output.result;
      item.output.parts.resize(result.detections.size() + result.lines.size());
    }
    begin(job, later, progress);
    for (const std::int64_t track : forgotten) steps_[later].forget(track);
  }

  int requests = 0;
  for (std::size_t other = 0; other < steps_.size(); ++other) {
    if (need_of_[other] != need_of_[step]) continue;
    if (!job.runs[other].settled) return;
    requests += static_cast<int>(job.runs[other].items.size());
  }
  progress.vacancies.push_back({job.rooms[need_of_[step]], requests});
}

}  // namespace framewell::pipeline
