#include "server/models/holding.hpp"

namespace framewell::server {

Holding::Holding(Engine engine) : engine_(std::move(engine)) {
  const auto give_back = std::make_shared<std::promise<void>>();
  returned_ = give_back->get_future();
  loan_ = std::shared_ptr<void>(nullptr, [give_back](void*) { give_back->set_value(); });
}

std::shared_ptr<const ServedModel> Holding::serve(ModelSpec spec, std::int64_t devices) const {
  struct Lent {
    std::shared_ptr<void> loan;  ///< First, so that it ends after the copy of the engine.
    ServedModel model;
  };
  spec.engine = engine_;
  // ONNX Runtime has one copy of a model.
  const std::int64_t places =
      (engine_.stats().backend == "cuda" ? devices : 1) * spec.options.max_queue;
  const auto lent = std::make_shared<const Lent>(
      Lent{loan_, {std::move(spec), std::make_shared<const ModelInfo>(engine_.info()), places}});
  return {lent, &lent->model};
}

void Holding::recall() {
  loan_.reset();
  returned_.wait();
}

}  // namespace framewell::server
