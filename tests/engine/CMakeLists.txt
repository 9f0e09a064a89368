framewell_test(engine
  SOURCES fake_backend_test.cpp fixtures.cpp frames_test.cpp loading_test.cpp tensors_test.cpp
  DEPENDS engine)
