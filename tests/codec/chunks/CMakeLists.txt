framewell_test(chunks DEPENDS engine)
target_sources(chunks_test PRIVATE fixture.cpp)
