file(GLOB sources CONFIGURE_DEPENDS *.cpp replay/*.cpp track/*.cpp)
framewell_library(pipeline SOURCES ${sources} DEPENDS engine)
