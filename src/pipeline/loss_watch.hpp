#pragma once

#include "engine/admission.hpp"
#include "pipeline/conductor.hpp"

namespace framewell::pipeline {

/// Brings the conductor news of a GPU's loss, which no answer would while the sources are silent.
class LossWatch final : Admission::Client {
 public:
  LossWatch(Admission& admission, Conductor& conductor)
      : admission_(admission), conductor_(conductor) {
    admission_.join(*this);
  }
  LossWatch(const LossWatch&) = delete;
  LossWatch& operator=(const LossWatch&) = delete;
  ~LossWatch() override { admission_.leave(*this); }

 private:
  int priority() const noexcept override { return 0; }
  void note_loss(const Error& error) override { conductor_.note_loss(error); }

  Admission& admission_;
  Conductor& conductor_;
};

}  // namespace framewell::pipeline
